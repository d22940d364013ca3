// OpenMPOpt takes `taskloop` for a call that starts no parallel region. If the kernel has one other
// region, its state machine then runs that one in place of the task's.

#include "workarounds/openmp-opt/Repairs.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Calls.h"
#include "common/ir/OpenMPCalls.h"
#include "workarounds/openmp-opt/Obstacles.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool makesTask(const CallBase &call) {
  const auto *entry = openmp::EntryPoint::find(calleeOf(call));
  return entry && entry->is(openmp::EntryPoint::MakesTask);
}

} // namespace

Outcome obstructForkingTasks(Module &slice, Obstacles &obstacles) {
  SmallVector<CallBase *> tasks = findUsersCalls(slice, makesTask);
  if (tasks.empty())
    return {};
  DenseSet<const Function *> forking = OpenMPCalls(slice).forkingFunctions();
  erase_if(tasks, [&](const CallBase *task) {
    // The optimiser may have folded any argument into the runtime's function.
    const auto *body =
        task->arg_empty() ? nullptr : dyn_cast<Function>(*std::prev(task->arg_end()));
    return body && !forking.contains(body);
  });
  if (!tasks.empty())
    obstacles.obstruct(tasks, /*mayFork=*/true);
  return Outcome::appliedIf(!tasks.empty());
}

} // namespace offlink::workarounds
