// Has another program run jobs, through a file in the JSON format of LLVM's distributed ThinLTO.
#pragma once

#include "device/schedule/JobFile.h"
#include "device/schedule/Tools.h"

namespace offlink::device {

/// Groups tasks so that each needs only earlier groups. Those that nothing needs all come last,
/// which makes for few and large groups.
std::vector<std::vector<size_t>> groupIntoWaves(llvm::ArrayRef<Task> tasks);

/// Whether distributing would save the threshold's time. A task's cost is its instructions.
bool repaysQueue(llvm::ArrayRef<Task> wave, const Tools &tools);

/// Returns a result for each job that came back whole, and warns once of the others. `namedFiles`
/// are those that the jobs' options name.
std::vector<std::optional<RemoteResult>> distribute(size_t jobs,
                                                    llvm::function_ref<JobFiles(size_t)> packJob,
                                                    llvm::ArrayRef<std::string> namedFiles,
                                                    const Tools &tools);

} // namespace offlink::device
