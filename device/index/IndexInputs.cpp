#include "device/index/IndexInputs.h"

#include "common/Errors.h"
#include "device/support/Serial.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace offlink::device {
namespace {

Error indexInput(LinkContext &context, const Input &input, const TargetId &target,
                 IndexedInput &indexed) {
  indexed.digest = digestOf(input.contents.getBuffer());
  std::string key = serialize(std::string("summary"), indexed.digest, target.triple.str());
  if (std::optional<Summary> cached = deserialize<Summary>(context.cache.get(key).value_or(""))) {
    indexed.summary = std::move(*cached);
    return Error::success();
  }
  TimeTraceScope scope("Index", input.origin);
  if (Error error = context.guard.run(
          [&] { return summarize(input.contents, target.triple).moveInto(indexed.summary); }))
    return failure(input.origin + ": cannot read its device code for " + target.name() + ": " +
                   toString(std::move(error)));
  context.cache.put(key, serialize(indexed.summary));
  return Error::success();
}

} // namespace

Error indexInputs(LinkContext &context, MutableArrayRef<ImageBuild> builds) {
  TimeTraceScope scope("Index inputs");
  std::vector<Task> tasks;
  std::vector<std::pair<ImageBuild *, size_t>> subjects;
  for (ImageBuild &build : builds) {
    build.inputs.resize(build.request->inputs.size());
    for (auto [number, input] : enumerate(build.request->inputs)) {
      tasks.push_back({.cost = input.contents.getBufferSize()});
      subjects.emplace_back(&build, number);
    }
  }
  return context.workers.run(tasks, [&](size_t task, unsigned) {
    auto [build, number] = subjects[task];
    return indexInput(context, build->request->inputs[number], build->request->target,
                      build->inputs[number]);
  });
}

} // namespace offlink::device
