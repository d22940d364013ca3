#include "device/compile/JobFile.h"

#include "device/compile/Compiler.h"
#include "device/support/Digest.h"
#include "device/support/Files.h"
#include "device/support/Messages.h"
#include "device/support/Serial.h"
#include "device/support/Workers.h"

#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// A file's contents, with what it belongs to: a job to its build, and a result to its job file.
struct Envelope {
  Digest owner, checksum;
  std::string contents;
  static void fields(auto &self, auto &visit) { visit(self.owner, self.checksum, self.contents); }
};

std::string seal(const Digest &owner, const std::string &contents) {
  return serialize(Envelope{owner, digestOf(contents), contents});
}

template <class T> Expected<T> unseal(StringRef file, const Digest &owner, StringRef otherOwner) {
  std::optional<Envelope> envelope = deserialize<Envelope>(file);
  if (!envelope || envelope->checksum != digestOf(envelope->contents))
    return failure("the file is incomplete or damaged");
  std::optional<T> record =
      envelope->owner == owner ? deserialize<T>(envelope->contents) : std::nullopt;
  if (!record)
    return failure("the file is from " + otherOwner);
  return std::move(*record);
}

Error setLlvmOptions(ArrayRef<std::string> options) {
  std::vector<const char *> arguments{"offlink"};
  for (const std::string &option : options)
    arguments.push_back(option.c_str());
  std::string complaint;
  raw_string_ostream out(complaint);
  if (!cl::ParseCommandLineOptions(arguments.size(), arguments.data(), "", &out))
    return failure(StringRef(complaint).trim());
  return Error::success();
}

} // namespace

std::string packJob(const Job &job) { return seal(buildDigest(), serialize(job)); }

Expected<JobResult> unpackResult(StringRef jobFile, StringRef resultFile) {
  return unseal<JobResult>(resultFile, digestOf(jobFile), "another job");
}

Error runJobFile(StringRef jobPath, StringRef resultPath) {
  Expected<std::unique_ptr<MemoryBuffer>> file = readFile(jobPath);
  if (!file)
    return file.takeError();
  Expected<Job> job =
      unseal<Job>((*file)->getBuffer(), buildDigest(), "another build of offlink or LLVM");
  if (!job)
    return createFileError(jobPath, job.takeError());
  initializeTargets();
  if (Error error = setLlvmOptions(job->settings.options.llvmArguments))
    return error;
  // A worker's thread has the stack that the link's own have.
  JobResult result;
  if (Error error = Workers(1).run(
          Task(), [&](size_t, unsigned) { return Compiler().compile(*job).moveInto(result); }))
    return error;
  return writeFile(resultPath, seal(digestOf((*file)->getBuffer()), serialize(result)));
}

} // namespace offlink::device
