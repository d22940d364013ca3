// Runs the parallel steps of a link in worker processes, within the machine's and the build's
// limits.
#pragma once

#include "device/Request.h"
#include "device/schedule/JobSlots.h"
#include "device/schedule/WorkerProcess.h"

#include "llvm/ADT/ArrayRef.h"

#include <functional>
#include <vector>

namespace offlink::device {

struct Task {
  uint64_t cost = 0;
  /// Indices of the tasks that must end first. They are all smaller than this task's own.
  std::vector<size_t> prerequisites;
};

/// The three parts of a task. Only `perform` runs in a worker.
struct TaskSteps {
  /// Returns the request for the worker, or nothing if the task needs none. Its dependants
  /// then begin too.
  std::function<std::optional<std::string>(size_t task, unsigned worker)> begin =
      [](size_t, unsigned) { return ""; };
  /// It sees this process's memory as it was at some time since `run` was called.
  std::function<Reply(size_t task, llvm::StringRef request)> perform;
  /// Returns whether the task has succeeded.
  std::function<bool(size_t task, Reply reply)> finish;
};

class Workers {
public:
  /// `jobs` of 0 means all available cores.
  explicit Workers(unsigned jobs, WorkerTraces *traces = nullptr, bool sharesMachine = false);

  unsigned size() const { return limit; }

  /// Runs every task whose prerequisites succeeded, those that start the longest chain first.
  /// Each call forks its own workers, and only when a task needs one.
  void run(llvm::ArrayRef<Task> tasks, const TaskSteps &steps);

  /// Runs one task in a worker of its own.
  Reply runOne(llvm::function_ref<Reply()> perform);

private:
  unsigned limit;
  WorkerTraces *traces;
  std::unique_ptr<JobSlots> jobSlots;
  /// Workers that are ending. The link goes on meanwhile, and waits for them at its own end.
  std::vector<std::unique_ptr<WorkerProcess>> retired;
};

} // namespace offlink::device
