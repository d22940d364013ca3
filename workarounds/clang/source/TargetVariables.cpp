#include "workarounds/clang/source/TargetVariables.h"

#include "workarounds/clang/source/Directives.h"

using namespace clang;
using namespace llvm::omp;

namespace offlink::workarounds::source {
namespace {

/// On a combined directive, these clauses also apply to its teams or threads.
bool isPrivateToParts(const OMPExecutableDirective &target, const VarDecl &variable) {
  if (counts(target, variable) ||
      lists(target, variable, {OMPC_private, OMPC_lastprivate, OMPC_linear, OMPC_reduction}))
    return true;
  if (isa<OMPTargetDirective>(target))
    return false;
  if (isPrivateByDefault(target) && !lists(target, variable, {OMPC_shared}))
    return true;
  return llvm::any_of(
      target.getClausesOfKind<OMPFirstprivateClause>(), [&](const OMPClause *clause) {
        return !clause->isImplicit() &&
               llvm::is_contained(llvm::map_range(clause->children(), variableOf), &variable);
      });
}

} // namespace

SmallVector<VarDecl *> findTargetVariables(OMPExecutableDirective &target) {
  SmallVector<VarDecl *> variables;
  const CapturedStmt &kernel = kernelOf(target);
  for (const Expr *item : kernel.capture_inits())
    if (VarDecl *variable = variableOf(item);
        variable && !variable->isImplicit() && !isPrivateToParts(target, *variable) &&
        (capturesByCopy(kernel, *variable) || lists(target, *variable, {OMPC_firstprivate})))
      variables.push_back(variable);
  return variables;
}

SmallVector<OMPExecutableDirective *> findInnerDirectives(OMPExecutableDirective &outer) {
  SmallVector<OMPExecutableDirective *> directives;
  SmallVector<Stmt *> pending = {outer.getRawStmt()};
  while (!pending.empty()) {
    Stmt *statement = pending.pop_back_val();
    if (auto *directive = dyn_cast<OMPExecutableDirective>(statement))
      directives.push_back(directive);
    else if (isa<CompoundStmt, AttributedStmt>(statement))
      llvm::append_range(pending, statement->children());
  }
  return directives;
}

} // namespace offlink::workarounds::source
