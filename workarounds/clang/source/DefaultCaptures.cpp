// Clang decides how all surrounding regions capture a scalar when it first meets it, and goes by
// the `default` clause of the innermost. With `firstprivate` or `private` there, a region that maps
// or shares the scalar gets its value, and changes are lost. It gets the address.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"

using namespace clang;

namespace offlink::workarounds::source {

Outcome captureSharedByReference(Site &site) {
  OMPExecutableDirective *outer = site.directive();
  if (!outer || !outer->hasAssociatedStmt())
    return {};
  bool holdsDefault = false;
  walk(site.statement, [&](Stmt *statement, ArrayRef<Stmt *>) {
    auto *inner = dyn_cast<OMPExecutableDirective>(statement);
    holdsDefault |= inner && inner != outer && isPrivateByDefault(*inner);
  });
  if (!holdsDefault)
    return {};
  bool isTarget = isOpenMPTargetExecutionDirective(outer->getDirectiveKind()), changed = false;
  for (CapturedStmt *region : regionsOf(*outer))
    for (const Expr *item : region->capture_inits())
      if (const VarDecl *variable = variableOf(item);
          variable && !variable->isImplicit() && capturesByCopy(*region, *variable) &&
          !isPrivateIn(*outer, *variable) &&
          (!isTarget || lists(*outer, *variable, {llvm::omp::OMPC_map}))) {
        captureByReference(site, *region, *variable);
        changed = true;
      }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds::source
