// Of all that `atomic compare capture` can capture, clang gets only the old value right, and only
// in a variable of the same type. A signed result is -1 for true. For the new value it takes the
// compared one, or the minimum where it should be the maximum. So the construct captures the old
// value and the result in temporaries, and plain assignments follow.
//
// Clang also compares floating-point values by their bits, so that the two zeros differ and a NaN
// equals itself. Such an exchange is tried again while it finds an equal value with other bits.

#include "workarounds/clang/source/Builder.h"
#include "workarounds/clang/source/Repairs.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

OMPAtomicDirective *asAtomicCompare(Stmt *statement) {
  auto *atomic = dyn_cast<OMPAtomicDirective>(statement);
  return atomic && atomic->hasClausesOfKind<OMPCompareClause>() ? atomic : nullptr;
}

Stmt *recreateAtomic(const Site &site, OMPAtomicDirective::Expressions parts) {
  OMPExecutableDirective &atomic = *site.directive();
  return OMPAtomicDirective::Create(site.context, atomic.getBeginLoc(), atomic.getEndLoc(),
                                    atomic.clauses(), atomic.getAssociatedStmt(), parts);
}

/// Whether `value` is a constant that exactly one bit pattern of `type` equals.
bool hasOnePattern(const ASTContext &context, const Expr &value, QualType type) {
  Expr::EvalResult result;
  if (!value.EvaluateAsRValue(result, context))
    return false;
  if (result.Val.isInt())
    return !result.Val.getInt().isZero();
  if (!result.Val.isFloat())
    return false;
  llvm::APFloat real = result.Val.getFloat();
  bool isRounded = false;
  real.convert(context.getFloatTypeSemantics(type), llvm::APFloat::rmNearestTiesToEven, &isRounded);
  return !isRounded && !real.isZero() && !real.isNaN();
}

/// `parts` must capture the old value and the result.
Stmt *exchangeByValue(const Site &site, OMPAtomicDirective::Expressions parts) {
  Builder build{site};
  QualType type = parts.V->getType();
  VarDecl *sought = build.variable(cast<BinaryOperator>(parts.Cond)->getLHS()->getType()),
          *expected = build.variable(type), *desired = build.variable(type);
  auto assign = [&](VarDecl *variable, Expr *value) {
    return build.binary(build.name(variable), BO_Assign, value);
  };
  auto isSought = [&] { return build.binary(parts.V, BO_EQ, build.name(sought)); };
  SmallVector<Stmt *> steps = {
      build.declare(sought), build.declare(expected), build.declare(desired),
      assign(sought, parts.E->IgnoreImpCasts()), assign(desired, parts.D->IgnoreImpCasts()),
      build.binary(parts.V, BO_Assign, build.name(sought)),
      // Where nothing can be equal, the exchange only reads.
      build.onlyIf(build.unary(UO_LNot, isSought()), assign(desired, parts.V))};
  parts.E = build.valueOf(build.name(expected));
  parts.D = build.valueOf(build.name(desired));
  SourceLocation here = site.location();
  steps.push_back(new (site.context) DoStmt(
      build.block({assign(expected, parts.V), recreateAtomic(site, parts)}),
      build.binary(build.unary(UO_LNot, parts.R), BO_LAnd, isSought()), here, here, here));
  steps.push_back(build.binary(parts.R, BO_Assign, isSought()));
  return build.block(steps);
}

Outcome captureInTemporaries(Site &site,
                             Stmt *(*makeAtomic)(const Site &, OMPAtomicDirective::Expressions)) {
  auto *atomic = cast<OMPAtomicDirective>(site.statement);
  Builder build{site};
  SmallVector<Stmt *> steps;
  auto addTemporary = [&](QualType type) {
    VarDecl *variable = build.variable(type);
    steps.push_back(build.declare(variable));
    return build.name(variable);
  };
  QualType type = atomic->getX()->getType().getUnqualifiedType();
  BinaryOperatorKind comparison = cast<BinaryOperator>(atomic->getCondExpr())->getOpcode();
  bool isExchange = comparison == BO_EQ;

  OMPAtomicDirective::Expressions parts;
  parts.X = atomic->getX();
  parts.E = atomic->getExpr();
  parts.D = atomic->getD();
  parts.Cond = atomic->getCondExpr();
  parts.V = addTemporary(type);
  parts.R = isExchange ? addTemporary(site.context.UnsignedIntTy) : nullptr;
  parts.IsXLHSInRHSPart = atomic->isXLHSInRHSPart();
  parts.IsPostfixUpdate = true;
  parts.IsFailOnly = false;

  bool capturesNewValue = atomic->getV() && !atomic->isPostfixUpdate() && !atomic->isFailOnly();
  Expr *stored = nullptr;
  if (capturesNewValue) {
    Expr *&operand = isExchange ? parts.D : parts.E;
    stored = addTemporary(type);
    steps.push_back(build.binary(stored, BO_Assign, operand));
    if (!operand->isEvaluatable(site.context))
      operand = build.valueOf(stored);
  }
  steps.push_back(makeAtomic(site, parts));
  if (capturesNewValue) {
    Expr *wasStored = isExchange              ? parts.R
                      : parts.IsXLHSInRHSPart ? build.binary(parts.V, comparison, stored)
                                              : build.binary(stored, comparison, parts.V);
    steps.push_back(build.onlyIf(wasStored, build.binary(parts.V, BO_Assign, stored)));
  }
  if (Expr *result = atomic->getR())
    steps.push_back(build.binary(result, BO_Assign, parts.R));
  if (Expr *value = atomic->getV()) {
    Stmt *capture = build.binary(value, BO_Assign, parts.V);
    steps.push_back(atomic->isFailOnly() ? build.onlyIf(build.unary(UO_LNot, parts.R), capture)
                                         : capture);
  }
  site.statement = build.block(steps);
  return {Outcome::Applied};
}

} // namespace

Outcome compareRealsByValue(Site &site) {
  OMPAtomicDirective *atomic = asAtomicCompare(site.statement);
  if (!atomic || !atomic->getX()->getType()->isRealFloatingType() ||
      cast<BinaryOperator>(atomic->getCondExpr())->getOpcode() != BO_EQ ||
      hasOnePattern(site.context, *atomic->getExpr(), atomic->getX()->getType()))
    return {};
  return captureInTemporaries(site, exchangeByValue);
}

Outcome computeAtomicCaptures(Site &site) {
  OMPAtomicDirective *atomic = asAtomicCompare(site.statement);
  if (!atomic || (!atomic->getV() && !atomic->getR()))
    return {};
  return captureInTemporaries(site, recreateAtomic);
}

} // namespace offlink::workarounds::source
