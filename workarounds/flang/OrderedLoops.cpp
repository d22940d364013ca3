// Flang hands a loop's body to the runtime, and drops the `ordered` clause. The threads then run
// the body's ordered section in any order. If a body reaches such a section, the loop becomes one
// chunk, which goes to the first thread.

#include "workarounds/flang/Repairs.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Calls.h"
#include "common/ir/OpenMPCalls.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

constexpr StringLiteral loopPrefix = "__kmpc_for_static_loop_";
constexpr unsigned bodyParameter = 1, tripsParameter = 3, chunkParameter = 5;
constexpr StringLiteral orderedEntries[] = {"__kmpc_ordered", "__kmpc_doacross_wait"};

bool reachesOrdered(const OpenMPCalls &calls, Value &body) {
  SetVector<Function *> start;
  if (!isa<Function>(body))
    return true;
  start.insert(cast<Function>(&body));
  return any_of(calls.reachedFrom(start), [](const Function *function) {
    return is_contained(orderedEntries, function->getName());
  });
}

} // namespace

Outcome runOrderedLoopsOnOneThread(Module &slice) {
  if (all_of(orderedEntries, [&](StringRef name) { return findCallsOf(slice, name).empty(); }))
    return {};
  bool changed = false;
  OpenMPCalls calls(slice);
  for (Function &function : slice)
    for (CallInst *loop :
         findCalls(function, [](StringRef name) { return name.starts_with(loopPrefix); }))
      if (reachesOrdered(calls, *loop->getArgOperand(bodyParameter))) {
        loop->setArgOperand(chunkParameter, loop->getArgOperand(tripsParameter));
        changed = true;
      }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
