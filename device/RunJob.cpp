// The two entry points that need LLVM's flags but link nothing.

#include "common/Files.h"
#include "device/DeviceLink.h"
#include "device/compile/Compiler.h"
#include "device/compile/LlvmOptions.h"
#include "device/schedule/JobFile.h"
#include "device/schedule/Workers.h"
#include "device/support/Serial.h"

using namespace llvm;

namespace offlink::device {
namespace {

RemoteResult compileQuietly(const Job &job) {
  auto start = std::chrono::steady_clock::now();
  std::optional<std::string> reply =
      expectedToOptional(Workers(1).runOne([&] { return toReply(Compiler().compile(job)); }));
  uint64_t microseconds = (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
  return {reply.has_value(), microseconds, reply.value_or("")};
}

} // namespace

Error checkLlvmOptions(ArrayRef<ImageRequest> requests) {
  std::vector<std::string> plugins = pluginsOf(requests);
  if (requests.empty() || (plugins.empty() && requests.front().compile.llvmArguments.empty()))
    return Error::success();
  return Workers(1)
      .runOne([&]() -> Reply {
        if (Error error = applyLlvmOptions(requests.front().compile.llvmArguments, plugins))
          return error;
        return "";
      })
      .takeError();
}

Error runJob(StringRef indexPath, StringRef bitcodePath, std::optional<StringRef> resultPath) {
  std::unique_ptr<MemoryBuffer> index, bitcode;
  if (Error error =
          joinErrors(readFile(indexPath).moveInto(index), readFile(bitcodePath).moveInto(bitcode)))
    return error;
  Expected<Job> job = unpackJob(index->getBuffer(), bitcode->getBuffer());
  if (!job)
    return createFileError(indexPath, job.takeError());
  if (resultPath)
    return writeFile(*resultPath, packResult(digestOf(index->getBuffer()), compileQuietly(*job)));
  std::optional<Error> outcome;
  runOnLargeStack([&] { outcome.emplace(Compiler().compile(*job).takeError()); });
  return std::move(*outcome);
}

} // namespace offlink::device
