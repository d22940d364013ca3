// A clause names a member through a stand-in, which clang makes only after a task loop has taken
// its address. Each task then copies a member of class type from a null address.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"

using namespace clang;

namespace offlink::workarounds::source {

Outcome giveTaskLoopsTheirMembers(Site &site) {
  auto *loop = dyn_cast<OMPLoopDirective>(site.statement);
  if (!loop || !isOpenMPTaskLoopDirective(loop->getDirectiveKind()) ||
      isOpenMPParallelDirective(loop->getDirectiveKind()))
    return {};
  CapturedStmt *task = loop->getInnermostCapturedStmt();
  bool changed = false;
  for (const auto *clause : loop->getClausesOfKind<OMPFirstprivateClause>())
    if (const auto *standIns = cast_or_null<DeclStmt>(clause->getPreInitStmt()))
      for (Expr *&captured : task->capture_inits())
        if (auto *name = dyn_cast_or_null<DeclRefExpr>(captured);
            name && llvm::is_contained(standIns->decls(), name->getDecl()) &&
            name->getDecl()->getType()->isReferenceType()) {
          captured = cast<VarDecl>(name->getDecl())->getInit();
          changed = true;
        }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds::source
