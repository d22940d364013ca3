// Of all that `atomic compare capture` can capture, clang gets only the old value right, and only
// in a variable of the same type. A signed result is -1 for true. For the new value it takes the
// compared one, or the minimum where it should be the maximum. So the construct captures the old
// value and the result in temporaries, and plain assignments follow.

#include "workarounds/clang/source/Builder.h"
#include "workarounds/clang/source/Repairs.h"

using namespace clang;

namespace offlink::workarounds::source {

Outcome computeAtomicCaptures(Site &site) {
  auto *atomic = dyn_cast<OMPAtomicDirective>(site.statement);
  if (!atomic || !atomic->hasClausesOfKind<OMPCompareClause>() ||
      (!atomic->getV() && !atomic->getR()))
    return {};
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
  steps.push_back(OMPAtomicDirective::Create(site.context, atomic->getBeginLoc(),
                                             atomic->getEndLoc(), atomic->clauses(),
                                             atomic->getAssociatedStmt(), parts));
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

} // namespace offlink::workarounds::source
