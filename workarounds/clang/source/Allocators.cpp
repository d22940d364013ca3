// For a local variable with almost any predefined allocator, clang makes a single variable for
// the whole device or team, which all threads then share. With `omp_const_mem_alloc` they cannot
// even initialise it. Such a variable becomes an ordinary local one. Clang also ignores `align`.

#include "workarounds/clang/source/Repairs.h"
#include "workarounds/clang/source/Variables.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

/// Beyond this, a variable that clang globalizes should go to the stack only if it has room.
constexpr CharUnits::QuantityType largeVariableBytes = 4096;

/// Whether the site is in a target region's own text, where only a team's first thread runs.
bool isOnePerTeam(const Site &site) {
  SmallVector<Stmt *> path(site.parents);
  path.push_back(site.statement);
  for (Stmt *statement : llvm::reverse(path)) {
    auto *directive = dyn_cast<OMPExecutableDirective>(statement);
    OpenMPDirectiveKind kind = directive ? directive->getDirectiveKind() : llvm::omp::OMPD_unknown;
    if (isa<LambdaExpr>(statement) || isOpenMPGenericLoopDirective(kind) ||
        (directive && isOpenMPParallelDirective(kind)))
      return false;
    if (directive && isOpenMPTargetExecutionDirective(kind))
      return true;
  }
  return false;
}

bool becomesOneVariable(const Site &site, const OMPAllocateDeclAttr &allocation) {
  switch (allocation.getAllocatorType()) {
  case OMPAllocateDeclAttr::OMPThreadMemAlloc:
  case OMPAllocateDeclAttr::OMPUserDefinedMemAlloc:
    return false;
  case OMPAllocateDeclAttr::OMPPTeamMemAlloc:
    return !isOnePerTeam(site);
  default:
    return true;
  }
}

} // namespace

Outcome dropSharingAllocators(Site &site) {
  bool changed = false;
  for (VarDecl *variable : findLocalVariables(site)) {
    const auto *allocation = variable->getAttr<OMPAllocateDeclAttr>();
    if (!allocation)
      continue;
    if (Expr *alignment = allocation->getAlignment();
        alignment && alignment->EvaluateKnownConstInt(site.context) >
                         site.context.getDeclAlign(variable).getQuantity()) {
      variable->addAttr(AlignedAttr::CreateImplicit(site.context, true, alignment));
      changed = true;
    }
    if (!becomesOneVariable(site, *allocation))
      continue;
    variable->dropAttr<OMPAllocateDeclAttr>();
    changed = true;
    if (CharUnits bytes = site.context.getTypeSizeInChars(variable->getType());
        bytes.getQuantity() > largeVariableBytes)
      addNote(*variable, bytesNote, bytes);
  }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds::source
