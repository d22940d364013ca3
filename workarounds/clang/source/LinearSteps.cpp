// Clang multiplies the number of an iteration by a `linear` step in the type of those two, and only
// then widens the product for the variable. By then it may have wrapped, or lost its sign.

#include "workarounds/clang/source/Repairs.h"

#include "clang/Sema/Sema.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

/// In "v = start + iteration * step" and its other forms, no product comes before this one.
BinaryOperator *findProduct(Stmt *part) {
  if (!part)
    return nullptr;
  if (auto *product = dyn_cast<BinaryOperator>(part); product && product->getOpcode() == BO_Mul)
    return product;
  for (Stmt *child : part->children())
    if (BinaryOperator *product = findProduct(child))
      return product;
  return nullptr;
}

/// The operand without the conversion that the multiplication gave it.
Expr *asWritten(Expr *operand) {
  auto *conversion = dyn_cast<ImplicitCastExpr>(operand);
  return conversion && conversion->getCastKind() == CK_IntegralCast ? conversion->getSubExpr()
                                                                    : operand;
}

} // namespace

Outcome widenLinearSteps(Site &site) {
  OMPExecutableDirective *directive = site.directive();
  if (!directive)
    return {};
  QualType wide = site.context.LongLongTy;
  auto isNarrow = [&](const Expr *value) {
    return site.context.getTypeSize(value->getType()) < site.context.getTypeSize(wide);
  };
  auto widen = [&](Expr *operand) {
    return site.sema.ImpCastExprToType(asWritten(operand), wide, CK_IntegralCast).get();
  };
  bool changed = false;
  for (OMPClause *clause : directive->clauses())
    if (auto *linear = dyn_cast<OMPLinearClause>(clause))
      for (Expr *update : llvm::concat<Expr *>(linear->updates(), linear->finals()))
        if (BinaryOperator *product = findProduct(update);
            product && isNarrow(product) && !isNarrow(update)) {
          product->setLHS(widen(product->getLHS()));
          product->setRHS(widen(product->getRHS()));
          product->setType(wide);
          changed = true;
        }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds::source
