#include "device/schedule/IndexInputs.h"

#include "common/Errors.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace offlink::device {
namespace {

struct Subject {
  const Input &input;
  const ImageRequest &request;
  IndexedInput &indexed;
  std::optional<std::string> problem;

  std::string key() const {
    return serialize(std::string("summary"), indexed.digest, request.target.triple.str(),
                     request.target.name(), request.compile.skippedWorkarounds);
  }

  bool lookUp(const Cache &cache) {
    indexed.digest = digestOf(input.contents.getBuffer());
    return read(cache.get(key()).value_or(""));
  }

  Reply summarizeInWorker() const {
    TimeTraceScope scope("Index", input.origin);
    return toReply(summarize(input.contents, request.target, request.selection()));
  }

  bool accept(Reply reply, Cache &cache) {
    if (!reply) {
      problem = toString(reply.takeError());
      return false;
    }
    cache.put(key(), *reply);
    return read(*reply);
  }

  bool read(StringRef record) {
    std::optional<Summary> summary = deserialize<Summary>(record);
    if (summary)
      indexed.summary = std::move(*summary);
    return summary.has_value();
  }
};

} // namespace

Expected<std::vector<std::vector<IndexedInput>>> indexInputs(ArrayRef<ImageRequest> requests,
                                                             const Tools &tools) {
  TimeTraceScope scope("Index inputs");
  std::vector<std::vector<IndexedInput>> indexes(requests.size());
  std::vector<Subject> subjects;
  std::vector<Task> tasks;
  for (auto [request, index] : zip(requests, indexes)) {
    index.resize(request.inputs.size());
    for (auto [input, indexed] : zip(request.inputs, index)) {
      subjects.push_back({input, request, indexed});
      tasks.push_back({.cost = input.contents.getBufferSize()});
    }
  }
  tools.workers.run(
      tasks, {.begin =
                  [&](size_t task, unsigned) {
                    return subjects[task].lookUp(tools.cache) ? std::nullopt
                                                              : std::optional(std::string());
                  },
              .perform = [&](size_t task, StringRef) { return subjects[task].summarizeInWorker(); },
              .finish =
                  [&](size_t task, Reply reply) {
                    return subjects[task].accept(std::move(reply), tools.cache);
                  }});

  Error errors = Error::success();
  for (const Subject &subject : subjects)
    if (subject.problem)
      addFailure(errors, subject.input.origin + ": cannot read its device code for " +
                             subject.request.target.name() + ": " + *subject.problem);
  if (errors)
    return errors;
  return indexes;
}

} // namespace offlink::device
