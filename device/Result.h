// What the device link returns.
#pragma once

#include "llvm/Support/MemoryBuffer.h"

#include <chrono>
#include <memory>
#include <string>
#include <vector>

namespace offlink::device {

struct TakenInput {
  /// Index of a lazy input in the request.
  size_t input;
  /// The symbol that it was taken for, and the origin of the input that needed it.
  std::string symbol, neededBy;
};

/// Where and when a slice was compiled or found.
struct SliceTiming {
  bool cached = false, distributed = false;
  unsigned worker = 0;
  /// Counted from the start of linkImages. A distributed slice starts when its result arrives.
  std::chrono::microseconds start{}, duration{};
};

struct SliceRecord : SliceTiming {
  std::vector<std::string> kernels;
  /// Functions that are compiled here once, for callers in other slices.
  std::vector<std::string> sharedFunctions;
  /// Why several kernels share the slice; empty if they do not.
  std::string reason;
};

struct LdsVariable {
  /// A symbol. OpenMPOpt calls a globalized variable "_shared".
  std::string name;
  uint64_t offset = 0, bytes = 0;

  static void fields(auto &self, auto &visit) { visit(self.name, self.offset, self.bytes); }
};

/// Something that OpenMPOpt said while it optimised a kernel.
struct OpenMPNote {
  /// Such as "OMP121". LLVM's documentation has a page for each.
  std::string id;
  std::string text;
  /// The symbol of the function that it is about and, with debug information, "file:line:column".
  std::string function, location;

  static void fields(auto &self, auto &visit) {
    visit(self.id, self.text, self.function, self.location);
  }
};

enum class OpenMPMode : uint8_t { NotOpenMP, Spmd, Spmdized, CustomStateMachine, Generic };

/// What only the link knows of a kernel. Its registers and totals are in the image.
struct KernelFacts {
  std::string name;
  /// The user's object, and the index in Image::slices.
  std::string origin;
  size_t slice = 0;
  std::string sourceFile;
  /// 0 if unknown.
  uint32_t line = 0;
  OpenMPMode mode = OpenMPMode::NotOpenMP;
  std::vector<OpenMPNote> spmdBlockers;
  /// One for each globalized variable, saying where it ended: stack, LDS or the runtime's heap.
  std::vector<OpenMPNote> globalizedVariables;
  /// Static LDS, by offset. AMDGPU only. The back end may add allocas after it.
  std::vector<LdsVariable> lds;

  static void fields(auto &self, auto &visit) {
    visit(self.name, self.sourceFile, self.line, self.mode, self.spmdBlockers,
          self.globalizedVariables, self.lds);
  }
};

/// A plan that was given up.
struct Replan {
  /// The kernels that were made self-contained. Empty: the whole image went through plain LTO.
  std::vector<std::string> kernels;
  std::string cause;

  /// Both of these, as one line.
  std::string describe() const;
};

struct Image {
  /// A code object, cubin or shared library; bitcode with `emitBitcode`.
  std::unique_ptr<llvm::MemoryBuffer> contents;
  std::vector<TakenInput> takenInputs;
  /// The symbols that the program has from the support library.
  std::vector<std::string> supplied;
  std::vector<SliceRecord> slices;
  /// The kernels that were compiled from bitcode.
  std::vector<KernelFacts> kernels;
  std::vector<Replan> replans;
  /// YAML, with `recordRemarks`.
  std::string optimizationRecords;
};

} // namespace offlink::device
