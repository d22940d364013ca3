// Clang makes `target` around `teams loop` an SPMD kernel, but gives it a loop that is meant for
// one thread: every thread runs the first iteration of each chunk, and none the rest. As with
// `target teams loop`, the loop becomes `teams distribute parallel for` unless its body has
// parallelism of its own. Then the kernel becomes generic.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Effects.h"
#include "workarounds/clang/source/Repairs.h"

using namespace clang;

namespace offlink::workarounds::source {

Outcome chooseTeamsLoopForm(Site &site) {
  auto *loop = dyn_cast<OMPTeamsGenericLoopDirective>(site.statement);
  auto target = llvm::find_if(llvm::reverse(site.parents), llvm::IsaPred<OMPTargetDirective>);
  if (!loop || target == site.parents.rend())
    return {};
  if (findOrdering(loop->getRawStmt()) != Ordering::None) {
    hideFromSpmdChoice(site, *cast<OMPTargetDirective>(*target));
    return {Outcome::Applied};
  }
  // Clang has given both directives the same regions and the same expressions for their loops.
  auto *parallel = OMPTeamsDistributeParallelForDirective::Create(
      site.context, loop->getBeginLoc(), loop->getEndLoc(), loop->getLoopsNumber(), loop->clauses(),
      loop->getAssociatedStmt(), helpersOf(*loop), nullptr, /*HasCancel=*/false);
  llvm::copy(partsOf(*loop).getChildren(), partsOf(*parallel).getChildren().begin());
  site.statement = parallel;
  return {Outcome::Applied};
}

} // namespace offlink::workarounds::source
