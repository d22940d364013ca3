// Clang marks every region and task `norecurse`. The optimiser concludes that the runtime function
// which calls them is never entered twice, but under nesting it is. The back end would neither save
// registers nor ask for a dynamic stack.

#include "workarounds/clang/Repairs.h"

#include "common/ir/OpenMPCalls.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool dropClaim(Function &function) {
  bool hasClaim = function.doesNotRecurse();
  function.removeFnAttr(Attribute::NoRecurse);
  return hasClaim;
}

} // namespace

Outcome dropFalseNoRecurse(Module &slice) {
  bool changed = false;
  for (Function *function : OpenMPCalls(slice).recursiveFunctions())
    changed |= dropClaim(*function);
  return Outcome::appliedIf(changed);
}

Outcome dropNoRecurseInCycles(Module &slice) {
  bool changed = false;
  CallGraph graph(slice);
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component)
    for (const CallGraphNode *node : *component)
      if (component.hasCycle() && node->getFunction())
        changed |= dropClaim(*node->getFunction());
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
