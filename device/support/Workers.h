// Runs the parallel steps of a link within the machine's and the build's limits.
#pragma once

#include "device/support/Jobserver.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace offlink::device {

struct Task {
  uint64_t cost = 0;
  /// Indices of the tasks that must end first. They are all smaller than this task's own.
  std::vector<size_t> prerequisites;
};

class Workers {
public:
  /// `jobs` of 0 means all the cores that CPU affinity and the cgroup's quota allow.
  explicit Workers(unsigned jobs);

  unsigned size() const { return threads; }

  /// Runs every task whose prerequisites succeeded, those that start the longest chain first.
  /// `worker` is below size(). Returns all the errors, in the order of the tasks.
  llvm::Error run(llvm::ArrayRef<Task> tasks,
                  llvm::function_ref<llvm::Error(size_t task, unsigned worker)> perform) const;

private:
  unsigned threads;
  std::unique_ptr<Jobserver> jobserver;
};

} // namespace offlink::device
