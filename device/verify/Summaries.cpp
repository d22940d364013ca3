// A cache entry costs as much as following a few hundred instructions, so consecutive functions
// share one. Each function's own digest decides whether it ends its group. An edit therefore
// changes only the group that it is in, and leaves the borders of the others where they were.
#include "device/verify/Summaries.h"

#include "device/support/Serial.h"
#include "device/verify/Follow.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace offlink::device::verify {
namespace {

constexpr uint64_t usualGroupBytes = 8192, leastTaskBytes = 32768, tasksPerWorker = 2;

struct Group {
  std::string key;
  std::vector<const FunctionCode *> functions;
  /// The index of its first summary.
  size_t first = 0;
  uint64_t bytes = 0;
};

std::vector<Group> groupFunctions(const Image &image, ArrayRef<FunctionCode> code,
                                  Summaries &summaries) {
  std::vector<Group> groups;
  StringMap<uint32_t> byDigest;
  bool isOpen = false;
  for (const FunctionCode &function : code) {
    Digest digest = digestOf(serialize(function));
    auto [entry, isNew] = byDigest.try_emplace(digest, byDigest.size());
    summaries.indexByFunction.push_back(entry->second);
    if (!isNew)
      continue;
    if (!isOpen)
      groups.push_back({.key = "verify " + image.processorName + " ", .first = entry->second});
    Group &group = groups.back();
    group.key += digest;
    group.functions.push_back(&function);
    group.bytes += function.bytes.size();
    isOpen = xxh3_64bits(digest) % usualGroupBytes >= function.bytes.size();
  }
  summaries.distinct.resize(byDigest.size());
  return groups;
}

bool accept(const Group &group, StringRef record, Summaries &summaries) {
  auto list = deserialize<std::vector<FunctionSummary>>(record);
  if (!list || list->size() != group.functions.size())
    return false;
  move(*list, summaries.distinct.begin() + group.first);
  return true;
}

using Batch = std::vector<const Group *>;

/// Lives in a worker, and keeps what it has decoded from one task to the next.
class Follower {
public:
  explicit Follower(StringRef processor) : processor(processor) {}

  std::string follow(const Batch &batch) {
    TimeTraceScope scope("Follow machine code");
    std::vector<std::string> records;
    for (const Group *group : batch) {
      std::vector<FunctionSummary> list;
      for (const FunctionCode *function : group->functions) {
        std::optional<Decoder> &decoder = function->waveSize == 32 ? narrow : wide;
        if (!decoder)
          decoder.emplace(processor, function->waveSize);
        list.push_back(followFunction(*function, *decoder));
      }
      records.push_back(serialize(list));
    }
    return serialize(records);
  }

private:
  StringRef processor;
  std::optional<Decoder> narrow, wide;
};

} // namespace

Expected<Summaries> summarizeFunctions(const Image &image, ArrayRef<FunctionCode> code,
                                       Cache &cache, Workers &workers) {
  Summaries summaries;
  std::vector<Group> groups = groupFunctions(image, code, summaries);
  erase_if(groups, [&](const Group &group) {
    return accept(group, cache.get(group.key).value_or(""), summaries);
  });

  uint64_t bytes = 0;
  for (const Group &group : groups)
    bytes += group.bytes;
  uint64_t taskBytes = std::max(leastTaskBytes, bytes / (tasksPerWorker * workers.size()));
  std::vector<Task> tasks;
  std::vector<Batch> batches;
  for (const Group &group : groups) {
    if (tasks.empty() || tasks.back().cost >= taskBytes) {
      tasks.emplace_back();
      batches.emplace_back();
    }
    tasks.back().cost += group.bytes;
    batches.back().push_back(&group);
  }

  Follower follower(image.processorName);
  Error errors = Error::success();
  auto finish = [&](size_t task, Reply reply) {
    std::vector<std::string> records;
    if (reply)
      records = deserialize<std::vector<std::string>>(*reply).value_or(records);
    else if (reply.errorIsA<CrashError>())
      consumeError(reply.takeError());
    else
      addError(errors, reply.takeError());
    records.resize(batches[task].size());
    for (auto [group, record] : zip(batches[task], records)) {
      if (accept(*group, record, summaries))
        cache.put(group->key, record);
      else
        for (size_t i = 0; i < group->functions.size(); ++i)
          summaries.distinct[group->first + i].problem = "is in code that stops the disassembler";
    }
    return true;
  };
  workers.run(tasks, {.perform = [&](size_t task, StringRef) -> Reply {
                        return follower.follow(batches[task]);
                      },
                      .finish = finish});
  if (errors)
    return errors;
  return summaries;
}

} // namespace offlink::device::verify
