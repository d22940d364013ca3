// Since OpenMP 5.0, `lastprivate` and `linear` on a combined target construct imply `map(tofrom)`.
// Clang passes a scalar by value, and never copies a `firstprivate` object back. It gets that
// clause.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"

using namespace clang;
using namespace llvm::omp;

namespace offlink::workarounds::source {
namespace {

bool isMapped(const OMPExecutableDirective &target, const VarDecl &variable) {
  return lists(target, variable, {OMPC_is_device_ptr, OMPC_has_device_addr}) ||
         llvm::any_of(target.getClausesOfKind<OMPMapClause>(), [&](const OMPMapClause *clause) {
           return llvm::is_contained(clause->all_decls(), &variable);
         });
}

OMPClause *makeMapClause(const Site &site, Expr *item, ValueDecl *variable) {
  OMPClauseMappableExprCommon::MappableExprComponentList components = {
      OMPClauseMappableExprCommon::MappableComponent(item, variable, /*IsNonContiguous=*/false)};
  SmallVector<OpenMPMapModifierKind> modifiers(NumberOfOMPMapClauseModifiers,
                                               OMPC_MAP_MODIFIER_unknown);
  SmallVector<SourceLocation> places(modifiers.size());
  Expr *mapper = nullptr;
  return OMPMapClause::Create(site.context, {}, item, variable, components, mapper, nullptr,
                              modifiers, places, {}, {}, OMPC_MAP_tofrom, /*TypeIsImplicit=*/true,
                              {});
}

} // namespace

Outcome mapLastPrivates(Site &site) {
  auto *target = dyn_cast<OMPLoopDirective>(site.statement);
  if (!target || !isOpenMPTargetExecutionDirective(target->getDirectiveKind()) ||
      site.context.getLangOpts().OpenMP < 50)
    return {};
  CapturedStmt &kernel = kernelOf(*target);
  bool changed = false;
  for (Expr *item : kernel.capture_inits()) {
    VarDecl *variable = variableOf(item);
    if (!variable || !lists(*target, *variable, {OMPC_lastprivate, OMPC_linear}) ||
        isMapped(*target, *variable) ||
        !(capturesByCopy(kernel, *variable) || lists(*target, *variable, {OMPC_firstprivate})))
      continue;
    for (CapturedStmt *region : regionsOf(*target))
      if (capturesByCopy(*region, *variable))
        captureByReference(site, *region, *variable);
    addClause(site, *target, makeMapClause(site, item, variable));
    changed = true;
  }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds::source
