// In an SPMD kernel every thread runs the code around the parallel region, so each has its own copy
// of what belongs to the target region or the team. That is fast, and right as long as no thread
// can tell: one would have to change the variable, and another to read it after they have
// synchronised.
//
// Where that may happen, a combined directive gets one copy in the team's memory. With separate
// directives the kernel becomes generic, and clang shares the variable itself.

#include "workarounds/clang/source/Builder.h"
#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Effects.h"
#include "workarounds/clang/source/Repairs.h"
#include "workarounds/clang/source/TargetVariables.h"

#include "clang/AST/Attr.h"

using namespace clang;
using namespace llvm::omp;

namespace offlink::workarounds::source {
namespace {

bool threadsCanTell(Stmt *body, const VarDecl &variable) {
  Changes changes = findChanges(body, variable);
  Ordering ordering = changes.any() ? findOrdering(body) : Ordering::None;
  // Through an address that has escaped, another thread may read even a temporary.
  return changes.isAtomic || (changes.isUnknown && ordering == Ordering::Certain) ||
         (ordering != Ordering::None && !isOnlyTemporary(body, variable, Among::Threads));
}

bool isCombinedSpmd(const OMPExecutableDirective &target) {
  const auto *loop = dyn_cast<OMPTargetTeamsGenericLoopDirective>(&target);
  return loop ? loop->canBeParallelFor() : isOpenMPParallelDirective(target.getDirectiveKind());
}

/// Builds `*({ T copy = object; &copy; })`, with the copy in the team's memory. All threads store
/// the same value there, before the barrier that starts the region.
Expr *copyForTeam(const Site &site, Expr *object) {
  Builder build{site};
  VarDecl *copy = build.variable(object->getType(), object);
  copy->addAttr(OMPAllocateDeclAttr::CreateImplicit(
      site.context, OMPAllocateDeclAttr::OMPPTeamMemAlloc, nullptr, nullptr));
  Expr *address = build.unary(UO_AddrOf, build.name(copy));
  return build.unary(UO_Deref, new (site.context) StmtExpr(
                                   build.block({build.declare(copy), address}), address->getType(),
                                   site.location(), site.location(), 0));
}

void shareInCombinedDirective(const Site &site, OMPExecutableDirective &target,
                              const VarDecl &variable) {
  unprivatize(site, target, variable);
  const CapturedStmt *kernel = &kernelOf(target);
  // What the host passes by reference is already a copy for this launch.
  bool needsCopy = capturesByCopy(*kernel, variable);
  SmallVector<CapturedStmt *> regions = regionsOf(target);
  for (CapturedStmt *region : llvm::make_range(llvm::find(regions, kernel) + 1, regions.end()))
    if (Expr **object = captureByReference(site, *region, variable);
        object && std::exchange(needsCopy, false))
      *object = copyForTeam(site, *object);
}

bool isInTeamMemory(OMPExecutableDirective &owner, const VarDecl &variable) {
  return llvm::any_of(privateCopiesOf(owner), [&](const VarDecl *copy) {
    const auto *allocation = copy->getAttr<OMPAllocateDeclAttr>();
    return allocation && copy->getIdentifier() == variable.getIdentifier() &&
           allocation->getAllocatorType() == OMPAllocateDeclAttr::OMPPTeamMemAlloc;
  });
}

/// `owners` are the target and teams directives around the parallel one.
bool needsGenericKernel(ArrayRef<OMPExecutableDirective *> owners,
                        OMPExecutableDirective &parallel) {
  return llvm::any_of(regionsOf(parallel).front()->capture_inits(), [&](const Expr *item) {
    const VarDecl *variable = variableOf(item);
    if (!variable || isPrivateIn(parallel, *variable))
      return false;
    for (OMPExecutableDirective *owner : llvm::reverse(owners)) {
      if (isInTeamMemory(*owner, *variable))
        return false;
      // The reduction reads the team's copy afterwards.
      if (lists(*owner, *variable, {OMPC_reduction}))
        return findChanges(parallel.getRawStmt(), *variable).any();
      if (lists(*owner, *variable, {OMPC_private, OMPC_firstprivate}) ||
          capturesByCopy(*owner->getInnermostCapturedStmt(), *variable))
        return threadsCanTell(parallel.getRawStmt(), *variable);
    }
    return false;
  });
}

bool makeGenericIfNeeded(const Site &site, SmallVector<OMPExecutableDirective *> owners) {
  OMPExecutableDirective &outer = *owners.back();
  for (OMPExecutableDirective *inner : findInnerDirectives(outer))
    if (isa<OMPTeamsDirective>(inner)) {
      owners.push_back(inner);
      return makeGenericIfNeeded(site, owners);
    } else if (isOpenMPParallelDirective(inner->getDirectiveKind()) &&
               needsGenericKernel(owners, *inner)) {
      hideFromSpmdChoice(site, outer);
      return true;
    }
  return false;
}

} // namespace

Outcome shareVariablesInTeam(Site &site) {
  OMPExecutableDirective *target = site.directive();
  if (!target || !isOpenMPTargetExecutionDirective(target->getDirectiveKind()) ||
      target->hasClausesOfKind<OMPXBareClause>())
    return {};
  if (isa<OMPTargetDirective, OMPTargetTeamsDirective>(target))
    return Outcome::appliedIf(makeGenericIfNeeded(site, {target}));
  if (!isCombinedSpmd(*target))
    return {};
  bool changed = false;
  for (VarDecl *variable : findTargetVariables(*target))
    if (threadsCanTell(target->getRawStmt(), *variable)) {
      shareInCombinedDirective(site, *target, *variable);
      changed = true;
    }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds::source
