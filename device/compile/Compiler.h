// Runs jobs: assembles a slice from its pieces, optimises it and generates its code.
#pragma once

#include "device/compile/Job.h"

#include <map>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace offlink::device {

/// One for each thread. It keeps its target machines, as a subtarget takes longer to set up than a
/// small kernel takes to compile.
class Compiler {
public:
  Compiler();
  Compiler(Compiler &&) noexcept;
  ~Compiler();

  /// With a `tempsPrefix`, also writes the slice before and after optimisation, and its assembly.
  llvm::Expected<JobResult> compile(const Job &job, llvm::StringRef tempsPrefix = "");

  /// Describes the functions of an AMDGPU object that offlink did not compile.
  llvm::Expected<std::vector<FunctionUsage>> measureNative(const Settings &settings,
                                                           llvm::MemoryBufferRef object);

  /// Leaks the target machines, which a crash may have left in any state.
  void abandon();

private:
  llvm::Expected<llvm::TargetMachine &> machineFor(const Settings &settings);

  std::map<std::string, std::unique_ptr<llvm::TargetMachine>> machines;
};

} // namespace offlink::device
