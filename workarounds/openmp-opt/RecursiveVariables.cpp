// OpenMPOpt gives a recursive function's globalized variable one place in LDS, for all depths. It
// leaves a variable alone if it cannot see its size.

#include "workarounds/openmp-opt/Repairs.h"

#include "common/ir/Calls.h"
#include "common/ir/Globalized.h"
#include "workarounds/openmp-opt/Screens.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome hideRecursiveAllocations(Module &slice, Screens &screens) {
  SmallVector<CallInst *> allocations = findGlobalized(slice);
  if (allocations.empty())
    return {};
  SetVector<Function *> recursive = findFunctionsInCycles(slice);
  erase_if(allocations, [&](CallInst *call) { return !recursive.contains(call->getCaller()); });
  for (CallInst *allocation : allocations)
    screens.hide(allocation->getArgOperandUse(0));
  return Outcome::appliedIf(!allocations.empty());
}

} // namespace offlink::workarounds
