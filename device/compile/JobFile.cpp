#include "device/compile/JobFile.h"

#include "common/Errors.h"
#include "common/Files.h"
#include "device/compile/Compiler.h"
#include "device/compile/LlvmOptions.h"
#include "device/support/CrashGuard.h"
#include "device/support/Serial.h"
#include "device/support/Workers.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace offlink::device {
namespace {

constexpr StringLiteral bitcodeMagic = "BC\xc0\xde";

/// A file's contents, with what it belongs to: an index to its build, and a result to its index.
struct Envelope {
  Digest owner, checksum;
  std::string contents;
  static void fields(auto &self, auto &visit) { visit(self.owner, self.checksum, self.contents); }
};

struct Index {
  /// Without its pieces.
  Job job;
  std::vector<uint64_t> moduleBytes;
  Digest bitcode, settings;
  static void fields(auto &self, auto &visit) {
    visit(self.job, self.moduleBytes, self.bitcode, self.settings);
  }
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

Expected<Job> unpackJob(StringRef indexFile, StringRef bitcode) {
  Expected<Index> index =
      unseal<Index>(indexFile, buildDigest(), "another build of offlink or LLVM");
  if (!index)
    return index.takeError();
  if (index->bitcode != digestOf(bitcode))
    return failure("its bitcode file is incomplete or damaged");
  if (index->settings != digestSettings(index->job.settings))
    return failure("a plugin or profile is not the one that the link has");
  bitcode.consume_front(bitcodeMagic);
  for (uint64_t bytes : index->moduleBytes) {
    index->job.pieces.push_back((bitcodeMagic + bitcode.take_front(bytes)).str());
    bitcode = bitcode.substr(bytes);
  }
  return std::move(index->job);
}

Error compileOnWorkerStack(function_ref<Error()> compile) {
  return Workers(1).run(Task(), [&](size_t, unsigned) { return compile(); });
}

WorkerResult compileQuietly(const Job &job) {
  auto start = std::chrono::steady_clock::now();
  CrashGuard guard;
  WorkerResult outcome;
  outcome.compiled = !errorToBool(compileOnWorkerStack(
      [&] { return guard.run([&] { return Compiler().compile(job).moveInto(outcome.result); }); }));
  outcome.microseconds = (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
  return outcome;
}

} // namespace

JobFiles packJob(Job job, const Digest &settingsDigest) {
  std::string bitcode(bitcodeMagic);
  std::vector<uint64_t> moduleBytes;
  for (const std::string &piece : std::exchange(job.pieces, {})) {
    bitcode.append(piece, bitcodeMagic.size());
    moduleBytes.push_back(piece.size() - bitcodeMagic.size());
  }
  Index index{std::move(job), std::move(moduleBytes), digestOf(bitcode), settingsDigest};
  return {std::move(bitcode), seal(buildDigest(), serialize(index))};
}

std::string saveReproducer(const JobFiles &files) {
  SmallString<128> folder;
  Error error = errorCodeToError(sys::fs::createUniqueDirectory("offlink-crash", folder));
  if (!error)
    error = joinErrors(writeFile(folder + "/slice.bc", files.bitcode),
                       writeFile(folder + "/slice.index", files.index));
  if (error)
    return "no reproducer was saved: " + toString(std::move(error));
  return ("to reproduce: clang-linker-wrapper --offlink-run-job=" + folder + "/slice.index " +
          folder + "/slice.bc")
      .str();
}

Expected<WorkerResult> unpackResult(const Digest &index, StringRef file) {
  return unseal<WorkerResult>(file, index, "another job, or another build of offlink");
}

Error runJob(StringRef indexPath, StringRef bitcodePath, std::optional<StringRef> resultPath) {
  std::unique_ptr<MemoryBuffer> index, bitcode;
  if (Error error =
          joinErrors(readFile(indexPath).moveInto(index), readFile(bitcodePath).moveInto(bitcode)))
    return error;
  Expected<Job> job = unpackJob(index->getBuffer(), bitcode->getBuffer());
  if (!job)
    return createFileError(indexPath, job.takeError());
  initializeTargets();
  const CompileOptions &options = job->settings.options;
  if (Error error = applyLlvmOptions(options.llvmArguments, options.passPlugins))
    return error;
  if (!resultPath)
    return compileOnWorkerStack([&] { return Compiler().compile(*job).takeError(); });
  return writeFile(*resultPath,
                   seal(digestOf(index->getBuffer()), serialize(compileQuietly(*job))));
}

} // namespace offlink::device
