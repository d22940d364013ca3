// A job as files: for a reproducer, or for a worker on another machine.
#pragma once

#include "device/schedule/JobResult.h"
#include "device/support/Digest.h"

namespace offlink::device {

/// The contents of a job's two files. Only the build that made them will run them.
struct JobFiles {
  /// The pieces, as one bitcode file of several modules.
  std::string bitcode;
  /// The rest of the job.
  std::string index;
};

JobFiles packJob(Job job, const Digest &settingsDigest);
llvm::Expected<Job> unpackJob(llvm::StringRef index, llvm::StringRef bitcode);

/// Leaves the files in the temporary folder, and returns what to tell the user.
std::string saveReproducer(const JobFiles &files);

struct RemoteResult {
  /// False if LLVM crashed or gave up. The link then compiles the slice itself, to report why.
  bool compiled = false;
  uint64_t microseconds = 0;
  /// A serialized JobResult.
  std::string result;

  static void fields(auto &self, auto &visit) {
    visit(self.compiled, self.microseconds, self.result);
  }
};

std::string packResult(const Digest &index, const RemoteResult &result);
/// Fails unless `file` is the whole result of exactly the job whose index has that digest.
llvm::Expected<RemoteResult> unpackResult(const Digest &index, llvm::StringRef file);

} // namespace offlink::device
