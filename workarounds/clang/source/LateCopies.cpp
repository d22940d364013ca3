// `target nowait` must copy its `firstprivate` variables where it stands. For an array or
// structure, clang gives the task only the address, and the copy is made whenever that runs. A task
// need not be deferred, so this one is not.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"

using namespace clang;

namespace offlink::workarounds::source {

Outcome copyFirstPrivatesAtOnce(Site &site) {
  OMPExecutableDirective *target = site.directive();
  if (!target || !isOpenMPTargetExecutionDirective(target->getDirectiveKind()) ||
      !target->hasClausesOfKind<OMPNowaitClause>())
    return {};
  auto isCopiedLate = [&](const CapturedStmt::Capture &capture) {
    if (!capture.capturesVariable())
      return false;
    const VarDecl &variable = *capture.getCapturedVar()->getCanonicalDecl();
    return lists(*target, variable, {llvm::omp::OMPC_firstprivate}) &&
           !lists(*target, variable, {llvm::omp::OMPC_map});
  };
  if (llvm::none_of(kernelOf(*target).captures(), isCopiedLate))
    return {};
  removeClauses(site, *target, {llvm::omp::OMPC_nowait});
  return {Outcome::Applied};
}

} // namespace offlink::workarounds::source
