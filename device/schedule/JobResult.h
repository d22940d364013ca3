// What compiling a job gives, as the cache stores it and a distributor returns it.
#pragma once

#include "common/abi/Processor.h"
#include "device/Result.h"
#include "device/cut/Job.h"

namespace offlink::device {

/// What one function of an AMDGPU object needs, without its callees.
struct FunctionUsage {
  std::string name;
  /// Counted in the back end's final instructions, which also list implied operands such as VCC.
  RegisterCounts allocated;
  /// Counted by disassembling the object, if it is native or has inline assembly.
  RegisterCounts decoded;
  uint64_t frameBytes = 0;
  bool dynamicFrame = false, callsIndirectly = false, addressTaken = false;
  std::vector<std::string> callees;
  bool isKernel = false;
  FrameContents frameContents;

  static void fields(auto &self, auto &visit) {
    visit(self.name, self.allocated, self.decoded, self.frameBytes, self.dynamicFrame,
          self.callsIndirectly, self.addressTaken, self.callees, self.isKernel, self.frameContents);
  }
};

struct Diagnostic {
  enum class Severity : uint8_t { Remark, Warning, Error, LdsOverflow, Crash };
  Severity severity;
  std::string text;
  /// The symbol of the function that it is about, if known.
  std::string function;

  bool isError() const { return severity >= Severity::Error; }
  static void fields(auto &self, auto &visit) { visit(self.severity, self.text, self.function); }
};

struct JobResult {
  /// An ELF object, PTX, or bitcode. Meaningless if a diagnostic is an error.
  std::string object;
  std::vector<Interface> interfaces;
  std::vector<FunctionUsage> functions;
  /// Functions of other slices whose address it takes.
  std::vector<std::string> addressedElsewhere;
  std::vector<KernelFacts> kernels;
  std::vector<Diagnostic> diagnostics;
  /// YAML.
  std::string optimizationRecords;

  static void fields(auto &self, auto &visit) {
    visit(self.object, self.interfaces, self.functions, self.addressedElsewhere, self.kernels,
          self.diagnostics, self.optimizationRecords);
  }
};

} // namespace offlink::device
