// A job as a file: for a reproducer, or for a worker on another machine.
#pragma once

#include "device/compile/Job.h"

namespace offlink::device {

/// The contents of a job file. Only the build that made it will run it.
std::string packJob(const Job &job);

/// Fails unless `resultFile` is the whole result of exactly the job in `jobFile`.
llvm::Expected<JobResult> unpackResult(llvm::StringRef jobFile, llvm::StringRef resultFile);

/// Compiles a job file into a result file. It sets LLVM's global options, so call it once per
/// process. A compile error is a result too: the link that asked for it reports it.
llvm::Error runJobFile(llvm::StringRef jobPath, llvm::StringRef resultPath);

} // namespace offlink::device
