#include "device/schedule/Workers.h"

#include "common/Interrupts.h"
#include "device/schedule/Cores.h"

#include <poll.h>
#include <queue>
#include <unistd.h>

using namespace llvm;

namespace offlink::device {
namespace {

/// The tasks whose prerequisites have succeeded.
class ReadyTasks {
public:
  explicit ReadyTasks(ArrayRef<Task> tasks)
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

  bool empty() const { return ready.empty(); }

  size_t take() {
    size_t task = ready.top().second;
    ready.pop();
    return task;
  }

  void putBack(size_t task) { ready.emplace(chainCost[task], task); }

  void succeeded(size_t task) {
    for (size_t next : dependants[task])
      if (!--waitingFor[next])
        ready.emplace(chainCost[next], next);
  }

private:
  std::vector<std::vector<size_t>> dependants;
  std::vector<size_t> waitingFor;
  std::vector<uint64_t> chainCost;
  std::priority_queue<std::pair<uint64_t, size_t>> ready;
};

/// The workers of one call of Workers::run.
class Pool {
public:
  Pool(ArrayRef<Task> tasks, const TaskSteps &steps, unsigned limit, JobSlots *jobSlots,
       const WorkerTraces *traces)
      : ready(tasks), steps(steps), slots(limit), jobSlots(jobSlots),
        traceGranularity(traces ? std::optional(traces->granularity) : std::nullopt) {}

  /// Returns the workers that are still alive.
  std::vector<std::unique_ptr<WorkerProcess>> run() && {
    if (jobSlots) {
      hold.emplace();
      interrupts = InterruptHold::openDescriptor();
    }
    while (true) {
      while (!ready.empty() && busy < slots.size() && obtainToken())
        begin(ready.take());
      releaseSpareTokens();
      if (!busy)
        break;
      awaitReplies();
    }
    close(interrupts);
    std::vector<std::unique_ptr<WorkerProcess>> alive;
    for (Slot &slot : slots)
      if (slot.worker)
        alive.push_back(std::move(slot.worker));
    return alive;
  }

private:
  struct Slot {
    std::unique_ptr<WorkerProcess> worker;
    std::optional<size_t> task;
  };

  /// The first busy worker runs on this process's own job slot, and each other one on a token.
  bool obtainToken() {
    if (!jobSlots || tokens.size() >= busy)
      return true;
    std::optional<int> token = jobSlots->tryAcquire();
    if (token)
      tokens.push_back(*token);
    return token.has_value();
  }

  void releaseSpareTokens() {
    while (!tokens.empty() && tokens.size() >= busy)
      jobSlots->release(tokens.pop_back_val());
  }

  void begin(size_t task) {
    auto slot = find_if(slots, [](const Slot &slot) { return !slot.task; });
    std::optional<std::string> request = steps.begin(task, slot - slots.begin());
    if (!request)
      return ready.succeeded(task);
    if (!slot->worker)
      if (Error error =
              WorkerProcess::start(steps.perform, traceGranularity).moveInto(slot->worker)) {
        if (!busy)
          return finish(task, std::move(error));
        // The system allows no more processes, so the others will have to do.
        consumeError(std::move(error));
        erase_if(slots, [](const Slot &slot) { return !slot.worker; });
        return ready.putBack(task);
      }
    slot->worker->send(task, *request);
    slot->task = task;
    ++busy;
  }

  void finish(size_t task, Reply reply) {
    if (steps.finish(task, std::move(reply)))
      ready.succeeded(task);
  }

  /// The jobserver never gets back a token that a process dies with.
  void takeInterrupt() {
    while (!tokens.empty())
      jobSlots->release(tokens.pop_back_val());
    hold.reset();
    // The signal was one that this process ignores.
    hold.emplace();
  }

  void awaitReplies() {
    // poll refuses more entries than the process may have descriptors, so idle slots get none.
    SmallVector<Slot *> working;
    std::vector<pollfd> watched;
    for (Slot &slot : slots)
      if (slot.task) {
        working.push_back(&slot);
        watched.push_back({.fd = slot.worker->descriptor(), .events = POLLIN});
      }
    bool wantsToken = jobSlots && !ready.empty() && busy < slots.size();
    if (wantsToken)
      watched.push_back({.fd = jobSlots->descriptor(), .events = POLLIN});
    watched.push_back({.fd = interrupts, .events = POLLIN});
    constexpr int retryMilliseconds = 100;
    poll(watched.data(), watched.size(),
         wantsToken && jobSlots->descriptor() < 0 ? retryMilliseconds : -1);
    if (watched.back().revents)
      takeInterrupt();
    for (auto [slot, event] : zip(working, watched)) {
      if (!event.revents)
        continue;
      Reply reply = slot->worker->receive();
      if (reply.errorIsA<CrashError>())
        slot->worker.reset();
      --busy;
      finish(*std::exchange(slot->task, std::nullopt), std::move(reply));
    }
  }

  ReadyTasks ready;
  const TaskSteps &steps;
  std::vector<Slot> slots;
  size_t busy = 0;
  JobSlots *jobSlots;
  SmallVector<int> tokens;
  /// With a jobserver, interrupts wait until `interrupts` has been polled.
  std::optional<InterruptHold> hold;
  int interrupts = -1;
  std::optional<unsigned> traceGranularity;
};

} // namespace

Workers::Workers(unsigned jobs, WorkerTraces *traces, bool sharesMachine)
    : traces(traces), jobSlots(connectToJobserver()) {
  if (!jobSlots && !jobs && sharesMachine)
    jobSlots = shareMachineCores();
  // Each worker takes a file descriptor, and a process usually has 1,024.
  constexpr unsigned mostWorkers = 256;
  limit = std::min(jobs ? jobs : availableCores(), mostWorkers);
}

void Workers::run(ArrayRef<Task> tasks, const TaskSteps &steps) {
  for (std::unique_ptr<WorkerProcess> &worker :
       Pool(tasks, steps, limit, jobSlots.get(), traces).run()) {
    worker->retire();
    // A worker's last reply is its trace.
    if (auto trace = traces ? expectedToOptional(worker->receive()) : std::nullopt)
      traces->documents.push_back(std::move(*trace));
    worker->hangUp();
    retired.push_back(std::move(worker));
  }
}

Reply Workers::runOne(function_ref<Reply()> perform) {
  std::optional<Reply> result;
  run(Task(),
      {.perform = [&](size_t, StringRef) { return perform(); },
       .finish = [&](size_t,
                     Reply reply) { return static_cast<bool>(result.emplace(std::move(reply))); }});
  return std::move(*result);
}

} // namespace offlink::device
