// OpenMPOpt gives a recursive function's globalized variable one place in LDS, for all depths. It
// leaves a variable alone if it cannot see its size.

#include "workarounds/openmp-opt/Repairs.h"

#include "common/ir/Globalized.h"
#include "workarounds/openmp-opt/Screens.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

DenseSet<const Function *> findFunctionsInCycles(Module &slice) {
  DenseSet<const Function *> functions;
  CallGraph graph(slice);
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component)
    if (component.hasCycle())
      for (const CallGraphNode *node : *component)
        functions.insert(node->getFunction());
  return functions;
}

} // namespace

Outcome hideRecursiveAllocations(Module &slice, Screens &screens) {
  SmallVector<CallInst *> allocations = findGlobalized(slice);
  if (allocations.empty())
    return {};
  DenseSet<const Function *> recursive = findFunctionsInCycles(slice);
  erase_if(allocations,
           [&](const CallInst *call) { return !recursive.contains(call->getCaller()); });
  for (CallInst *allocation : allocations)
    screens.hide(allocation->getArgOperandUse(0));
  return Outcome::appliedIf(!allocations.empty());
}

} // namespace offlink::workarounds
