// The back end compiles the functions that the call graph reaches, and then crashes on any other.

#include "workarounds/backend/Repairs.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

DenseSet<const Function *> findReachedFunctions(Module &slice) {
  DenseSet<const Function *> reached;
  CallGraph graph(slice);
  for (const CallGraphNode *node : depth_first(&graph))
    reached.insert(node->getFunction());
  return reached;
}

} // namespace

Outcome deleteUnreachedFunctions(Module &slice) {
  bool changed = false;
  DenseSet<const Function *> reached = findReachedFunctions(slice);
  for (Function &function : make_early_inc_range(slice))
    if (!function.isDeclaration() && !reached.contains(&function)) {
      function.replaceAllUsesWith(PoisonValue::get(function.getType()));
      function.eraseFromParent();
      changed = true;
    }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
