// Runs jobs: assembles a slice from its pieces, optimises it and generates its code.
#pragma once

#include "device/schedule/JobResult.h"

#include <map>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace offlink::device {

/// One for each worker. Its first job sets LLVM's flags for the whole process. It keeps its target
/// machines, as a subtarget takes longer to set up than a small kernel takes to compile.
class Compiler {
public:
  /// `plugins` are loaded besides the first job's own, as they may define some of its flags.
  explicit Compiler(std::vector<std::string> plugins = {});
  Compiler(const Compiler &) = delete;
  Compiler &operator=(const Compiler &) = delete;
  ~Compiler();

  /// With a `tempsPrefix`, also writes the slice before and after optimisation, and its assembly.
  llvm::Expected<JobResult> compile(const Job &job, llvm::StringRef tempsPrefix = "");

private:
  llvm::Error useOptions(const Settings &settings);
  llvm::Expected<llvm::TargetMachine &> machineFor(const Settings &settings);

  std::vector<std::string> plugins;
  std::optional<std::vector<std::string>> appliedArguments;
  std::map<std::string, std::unique_ptr<llvm::TargetMachine>> machines;
};

llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createMachine(const Settings &settings);

} // namespace offlink::device
