// Has another program run jobs, through a file in the JSON format of LLVM's distributed ThinLTO.
#pragma once

#include "device/LinkContext.h"
#include "device/compile/JobFile.h"

namespace offlink::device {

/// Groups tasks so that each needs only earlier groups. Those that nothing needs all come last,
/// which makes for few and large groups.
std::vector<std::vector<size_t>> groupIntoWaves(llvm::ArrayRef<Task> tasks);

/// Whether distributing would save the threshold's time. A task's cost is its instructions.
bool repaysQueue(const LinkContext &context, llvm::ArrayRef<Task> wave);

/// Returns a result for each job that came back whole, and warns once of the others. `packJob` is
/// called from any thread. `namedFiles` are those that the jobs' options name.
std::vector<std::optional<WorkerResult>> distribute(LinkContext &context, size_t jobs,
                                                    llvm::function_ref<JobFiles(size_t)> packJob,
                                                    llvm::ArrayRef<std::string> namedFiles);

} // namespace offlink::device
