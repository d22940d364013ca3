// If `x` is in parentheses, as a macro leaves it, clang takes `{ v = x; x = x + e; }` for the form
// that captures and overwrites. It then reads `x` before the atomic operation, and other threads'
// updates are lost.

#include "workarounds/clang/source/Builder.h"
#include "workarounds/clang/source/Repairs.h"

#include "clang/Sema/Sema.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

bool areSpeltAlike(const ASTContext &context, const Expr &first, const Expr &second) {
  llvm::FoldingSetNodeID firstId, secondId;
  first.IgnoreParenImpCasts()->Profile(firstId, context, /*Canonical=*/true);
  second.IgnoreParenImpCasts()->Profile(secondId, context, /*Canonical=*/true);
  return firstId == secondId;
}

} // namespace

Outcome updateDespiteParentheses(Site &site) {
  auto *atomic = dyn_cast<OMPAtomicDirective>(site.statement);
  if (!atomic || !atomic->hasClausesOfKind<OMPCaptureClause>() ||
      atomic->hasClausesOfKind<OMPCompareClause>() || atomic->getUpdateExpr())
    return {};
  auto *update = dyn_cast<BinaryOperator>(atomic->getExpr()->IgnoreParenImpCasts());
  if (!update || !(update->isAdditiveOp() || update->isMultiplicativeOp() || update->isShiftOp() ||
                   update->isBitwiseOp()))
    return {};
  OMPAtomicDirective::Expressions parts;
  parts.X = atomic->getX();
  parts.V = atomic->getV();
  parts.IsXLHSInRHSPart = areSpeltAlike(site.context, *parts.X, *update->getLHS());
  parts.IsPostfixUpdate = true;
  parts.IsFailOnly = false;
  if (!parts.IsXLHSInRHSPart && !areSpeltAlike(site.context, *parts.X, *update->getRHS()))
    return {};
  parts.E = parts.IsXLHSInRHSPart ? update->getRHS() : update->getLHS();

  // The code generator puts the two values in the place of these.
  auto standIn = [&](const Expr *value) -> Expr * {
    return new (site.context)
        OpaqueValueExpr(site.location(), value->getType().getUnqualifiedType(), VK_PRValue);
  };
  Expr *left = standIn(parts.X), *right = standIn(parts.E);
  if (!parts.IsXLHSInRHSPart)
    std::swap(left, right);
  ExprResult result = Builder{site}.binary(left, update->getOpcode(), right);
  site.sema.CheckSingleAssignmentConstraints(parts.X->getType().getUnqualifiedType(), result);
  parts.UE = result.get();
  site.statement =
      OMPAtomicDirective::Create(site.context, atomic->getBeginLoc(), atomic->getEndLoc(),
                                 atomic->clauses(), atomic->getAssociatedStmt(), parts);
  return {Outcome::Applied};
}

} // namespace offlink::workarounds::source
