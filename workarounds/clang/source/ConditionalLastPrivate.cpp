// For `lastprivate(conditional: x)`, clang keeps the latest assignment and its iteration in two
// variables of the whole device, and never resets them. So teams mix their values, and a second run
// of the loop returns the first one's. Instead the iterations or sections run in order, and
// assign to the original.

#include "workarounds/clang/source/Builder.h"
#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"

using namespace clang;
using namespace llvm::omp;

namespace offlink::workarounds::source {
namespace {

void runInOrder(const Site &site, OMPExecutableDirective &directive) {
  Builder build{site};
  OpenMPDirectiveKind kind = directive.getDirectiveKind();
  if (!isa<OMPLoopDirective>(directive)) {
    // Each statement of the outer block is a section.
    CapturedStmt &region = *directive.getInnermostCapturedStmt();
    setBody(region, build.block(region.getCapturedStmt()));
    return;
  }
  removeClauses(site, directive, {OMPC_order});
  if (isOpenMPSimdDirective(kind))
    forbidVectors(site, directive);
  // The runtime runs the iterations of an ordered loop one after another.
  if (isOpenMPWorksharingDirective(kind) && !directive.hasClausesOfKind<OMPOrderedClause>())
    addOrderedClause(site, directive);
}

} // namespace

Outcome runConditionalLastPrivateInOrder(Site &site) {
  OMPExecutableDirective *directive = site.directive();
  if (!directive)
    return {};
  SmallVector<VarDecl *> variables;
  for (const auto *clause : directive->getClausesOfKind<OMPLastprivateClause>())
    if (clause->getKind() == OMPC_LASTPRIVATE_conditional)
      for (const Stmt *item : clause->children())
        if (VarDecl *variable = variableOf(item); variable && !counts(*directive, *variable))
          variables.push_back(variable);
  if (variables.empty())
    return {};
  for (VarDecl *variable : variables)
    unprivatize(site, *directive, *variable);
  runInOrder(site, *directive);
  return {Outcome::Applied};
}

} // namespace offlink::workarounds::source
