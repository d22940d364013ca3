#include "device/support/Workers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/thread.h"

#include <condition_variable>
#include <mutex>
#include <queue>

using namespace llvm;

namespace offlink::device {
namespace {

/// LLVM recurses on the depth of expressions and of debug metadata.
constexpr unsigned stackBytes = 256 << 20;
constexpr unsigned traceGranularityMicroseconds = 500;

std::string readKernelFile(const Twine &path) {
  auto file = MemoryBuffer::getFileAsStream(path);
  return file ? (*file)->getBuffer().trim().str() : "";
}

/// The smallest CPU quota, in cores, of this process's cgroup and of those above it.
unsigned cgroupCores() {
  uint64_t cores = UINT_MAX;
  auto apply = [&](StringRef quotaText, StringRef periodText) {
    uint64_t quota = 0, period = 0;
    if (to_integer(quotaText, quota) && to_integer(periodText, period) && quota && period)
      cores = std::min(cores, divideCeil(quota, period));
  };
  std::string memberships = readKernelFile("/proc/self/cgroup");
  for (StringRef line : split(memberships, '\n')) {
    auto [controllers, group] = line.split(':').second.split(':');
    for (; !group.empty(); group = sys::path::parent_path(group)) {
      if (controllers.empty()) {
        std::string limit = readKernelFile("/sys/fs/cgroup" + group + "/cpu.max");
        std::apply(apply, StringRef(limit).split(' '));
      } else if (is_contained(split(controllers, ','), "cpu")) {
        apply(readKernelFile("/sys/fs/cgroup/cpu" + group + "/cpu.cfs_quota_us"),
              readKernelFile("/sys/fs/cgroup/cpu" + group + "/cpu.cfs_period_us"));
      }
    }
  }
  return cores;
}

/// The tasks that are ready to start, shared between the threads.
class TaskQueue {
public:
  explicit TaskQueue(ArrayRef<Task> tasks)
      : dependants(tasks.size()), waitingFor(tasks.size()), chainCost(tasks.size()) {
    for (size_t task = tasks.size(); task-- > 0;) {
      chainCost[task] += tasks[task].cost;
      waitingFor[task] = tasks[task].prerequisites.size();
      for (size_t earlier : tasks[task].prerequisites) {
        dependants[earlier].push_back(task);
        chainCost[earlier] = std::max(chainCost[earlier], chainCost[task]);
      }
      if (!waitingFor[task])
        ready.emplace(chainCost[task], task);
    }
  }

  /// Blocks until a task is ready, or returns false when none ever will be.
  bool awaitWork() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return !ready.empty() || !running; });
    return !ready.empty();
  }

  std::optional<size_t> take() {
    std::scoped_lock lock(mutex);
    if (ready.empty())
      return std::nullopt;
    size_t task = ready.top().second;
    ready.pop();
    ++running;
    return task;
  }

  void finish(size_t task, Error outcome) {
    std::scoped_lock lock(mutex);
    if (outcome)
      failures.emplace_back(task, toString(std::move(outcome)));
    else
      for (size_t next : dependants[task])
        if (!--waitingFor[next])
          ready.emplace(chainCost[next], next);
    --running;
    changed.notify_all();
  }

  Error takeFailures() {
    sort(failures);
    Error all = Error::success();
    for (const auto &[task, message] : failures)
      all = joinErrors(std::move(all), make_error<StringError>(message, inconvertibleErrorCode()));
    return all;
  }

private:
  std::vector<std::vector<size_t>> dependants;
  std::vector<size_t> waitingFor;
  std::vector<uint64_t> chainCost;
  std::priority_queue<std::pair<uint64_t, size_t>> ready;
  std::vector<std::pair<size_t, std::string>> failures;
  unsigned running = 0;
  std::mutex mutex;
  std::condition_variable changed;
};

} // namespace

Workers::Workers(unsigned jobs)
    : threads(jobs ? jobs : std::min(hardware_concurrency().compute_thread_count(), cgroupCores())),
      jobserver(Jobserver::connect()) {
  constexpr unsigned mostThreads = 1024;
  threads = std::min(threads, mostThreads);
}

Error Workers::run(ArrayRef<Task> tasks, function_ref<Error(size_t, unsigned)> perform) const {
  TaskQueue queue(tasks);
  bool tracing = timeTraceProfilerEnabled();
  auto work = [&](unsigned worker) {
    if (tracing)
      timeTraceProfilerInitialize(traceGranularityMicroseconds, "offlink");
    bool needsToken = jobserver && worker != 0;
    while (queue.awaitWork()) {
      std::optional<char> token =
          needsToken ? jobserver->acquire(std::chrono::milliseconds(10)) : std::nullopt;
      if (needsToken && !token)
        continue;
      if (std::optional<size_t> task = queue.take())
        queue.finish(*task, perform(*task, worker));
      if (token)
        jobserver->release(*token);
    }
    if (tracing)
      timeTraceProfilerFinishThread();
  };

  std::vector<llvm::thread> pool;
  for (unsigned worker = 0; worker < std::min<size_t>(threads, tasks.size()); ++worker)
    pool.emplace_back(std::optional(stackBytes), work, worker);
  for (llvm::thread &thread : pool)
    thread.join();
  return queue.takeFailures();
}

} // namespace offlink::device
