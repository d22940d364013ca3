// Drops the parts of the OpenMP runtime that a slice cannot run, before OpenMPOpt analyses them.
//
// Nine tenths of what a kernel reaches in the runtime are debug checks, the generic mode, and calls
// of a parallel region with each possible number of arguments. A few constants decide them. Kernels
// that agree on them share one pruned piece, so the work is done once for many slices.
#pragma once

#include "llvm/Support/Error.h"

#include <vector>

namespace llvm {
class Module;
class Value;
} // namespace llvm

namespace offlink::device {

/// All the values that a parameter of a runtime function, or a constant that it reads, can have.
struct KnownValues {
  /// The function or variable, as an index in the runtime's summary.
  uint32_t number;
  uint32_t parameter;
  std::vector<uint64_t> values;

  static void fields(auto &self, auto &visit) { visit(self.number, self.parameter, self.values); }
};

struct RuntimeFacts {
  std::vector<KnownValues> knownValues;
  /// The execution mode of all the kernels that run the piece, if that is one SPMD mode; else 0.
  uint8_t spmdMode = 0;

  static void fields(auto &self, auto &visit) { visit(self.knownValues, self.spmdMode); }
};

/// `symbol` is the piece's own copy or declaration, perhaps cast to another address space.
void assumeValues(llvm::Value &symbol, const KnownValues &known);

/// Drops the generic mode. OpenMPOpt may turn a kernel from that to SPMD, but never back.
void assumeSpmdMode(llvm::Module &piece, uint8_t executionMode);

llvm::Error removeDeadCode(llvm::Module &piece);

} // namespace offlink::device
