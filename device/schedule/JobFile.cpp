#include "device/schedule/JobFile.h"

#include "common/Errors.h"
#include "common/Files.h"
#include "device/schedule/Keys.h"
#include "device/support/Serial.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace offlink::device {
namespace {

constexpr StringLiteral bitcodeMagic = "BC\xc0\xde";

/// A file's contents, with the digest of its owner. A build owns an index, and an index its result.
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

Expected<Job> unpackJob(StringRef indexFile, StringRef bitcode) {
  Expected<Index> index =
      unseal<Index>(indexFile, buildDigest(), "another build of offlink or LLVM");
  if (!index)
    return index.takeError();
  if (index->bitcode != digestOf(bitcode))
    return failure("its bitcode file is incomplete or damaged");
  if (FileLedger files; index->settings != digestSettings(index->job.settings, files))
    return failure("a plugin or profile is not the one that the link has");
  bitcode.consume_front(bitcodeMagic);
  for (uint64_t bytes : index->moduleBytes) {
    index->job.pieces.push_back((bitcodeMagic + bitcode.take_front(bytes)).str());
    bitcode = bitcode.substr(bytes);
  }
  return std::move(index->job);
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

std::string packResult(const Digest &index, const RemoteResult &result) {
  return seal(index, serialize(result));
}

Expected<RemoteResult> unpackResult(const Digest &index, StringRef file) {
  return unseal<RemoteResult>(file, index, "another job, or another build of offlink");
}

} // namespace offlink::device
