// `target update` may name a section with gaps, such as a column or every third element. Clang and
// the runtime disagree on how to describe one, and copy other elements. So such a clause becomes
// loops after the directive, which copy each contiguous piece.

#include "common/abi/OpenMP.h"
#include "workarounds/clang/source/Builder.h"
#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"
#include "workarounds/clang/source/Sections.h"

#include "clang/AST/DeclOpenMP.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

/// A clause's argument may have been moved into a variable that only the directive declares.
Expr *argumentAsWritten(Expr *argument) {
  auto *standIn = dyn_cast_or_null<OMPCapturedExprDecl>(variableOf(argument));
  return standIn ? standIn->getInit() : argument;
}

class PieceCopier {
public:
  PieceCopier(const Site &site, bool isToDevice) : site(site), isToDevice(isToDevice) {}

  Stmt *copy(Expr *array, ArrayRef<ArraySectionExpr *> sections) const {
    if (sections.empty())
      return copyBytes(array, sizeOf(array));
    ArraySectionExpr &section = *sections.front();
    SmallVector<Stmt *> steps;
    Expr *index = keep(steps, firstOf(section)), *left = keep(steps, lengthOf(section, array));
    Expr *element = elementOf(array, index);
    if (Expr *isOnePiece = testForOnePiece(element, sections))
      steps.push_back(build.onlyIf(
          isOnePiece, build.block({copyBytes(element, build.binary(left, BO_Mul, sizeOf(element))),
                                   build.binary(left, BO_Assign, build.number(0))})));
    steps.push_back(new (site.context) ForStmt(
        site.context, nullptr, build.binary(build.unary(UO_PostDec, left), BO_GT, build.number(0)),
        nullptr, build.binary(index, BO_AddAssign, strideOf(section)),
        copy(element, sections.drop_front()), here, here, here));
    return build.block(steps);
  }

private:
  Expr *converted(Expr *value, QualType type) const {
    return site.sema
        .BuildCStyleCastExpr(here, site.context.getTrivialTypeSourceInfo(type), here, value)
        .get();
  }

  /// Returns the name of a new variable with this value.
  Expr *keep(SmallVectorImpl<Stmt *> &steps, Expr *value) const {
    QualType type =
        value->getType()->isPointerType() ? site.context.VoidPtrTy : site.context.LongTy;
    VarDecl *variable = build.variable(type, converted(value, type));
    steps.push_back(build.declare(variable));
    return build.name(variable);
  }

  Expr *sizeOf(Expr *object) const {
    return new (site.context)
        UnaryExprOrTypeTraitExpr(UETT_SizeOf, object, site.context.getSizeType(), here, here);
  }

  Expr *elementOf(Expr *array, Expr *index) const {
    return site.sema.CreateBuiltinArraySubscriptExpr(array, here, index, here).get();
  }

  Expr *capacityOf(Expr *array) const {
    return build.binary(sizeOf(array), BO_Div, sizeOf(elementOf(array, build.number(0))));
  }

  Expr *firstOf(ArraySectionExpr &section) const {
    return section.getLowerBound() ? section.getLowerBound() : build.number(0);
  }

  Expr *strideOf(ArraySectionExpr &section) const {
    return section.getStride() ? section.getStride() : build.number(1);
  }

  Expr *lengthOf(ArraySectionExpr &section, Expr *array) const {
    if (section.getLength())
      return section.getLength();
    if (section.getColonLocFirst().isInvalid())
      return build.number(1);
    Expr *rest = build.binary(capacityOf(array), BO_Sub, firstOf(section));
    Expr *roundedUp =
        build.binary(rest, BO_Add, build.binary(strideOf(section), BO_Sub, build.number(1)));
    return build.binary(roundedUp, BO_Div, strideOf(section));
  }

  /// Whether the first section takes neighbouring elements, each of them whole. Null if it cannot.
  Expr *testForOnePiece(Expr *element, ArrayRef<ArraySectionExpr *> sections) const {
    Expr *test = build.binary(strideOf(*sections.front()), BO_EQ, build.number(1));
    for (ArraySectionExpr *inner : sections.drop_front()) {
      if (!element->getType()->isArrayType())
        return nullptr;
      test = build.binary(
          test, BO_LAnd,
          build.binary(converted(lengthOf(*inner, element), site.context.getSizeType()), BO_EQ,
                       capacityOf(element)));
      element = elementOf(element, build.number(0));
    }
    return test;
  }

  Stmt *copyBytes(Expr *first, Expr *bytes) const {
    SmallVector<Stmt *> steps;
    auto listOf = [&](Expr *value) {
      return converted(build.unary(UO_AddrOf, keep(steps, value)), site.context.VoidPtrTy);
    };
    const auto *device = site.directive()->getSingleClause<OMPDeviceClause>();
    Expr *number =
        device ? argumentAsWritten(device->getDevice()) : build.unary(UO_Minus, build.number(1));
    Expr *none = converted(build.number(0), site.context.VoidPtrTy);
    Expr *begins = listOf(build.unary(UO_AddrOf, first));
    Expr *update =
        build.callInC(openmp::updateData, {none, converted(number, site.context.LongTy),
                                           build.number(1), begins, begins, listOf(bytes),
                                           listOf(build.number(isToDevice ? 1 : 2)), none, none});
    // LLVM 19's runtime fails to copy nothing.
    steps.push_back(build.onlyIf(build.binary(bytes, BO_GT, build.number(0)), update));
    return build.block(steps);
  }

  const Site &site;
  bool isToDevice;
  Builder build{site};
  SourceLocation here = site.location();
};

Expr *arrayOf(Expr *item) {
  SmallVector<ArraySectionExpr *> sections = sectionsOf(item);
  return (sections.empty() ? item : sections.front()->getBase())->IgnoreParenImpCasts();
}

template <class Clause> bool needsPieces(const ASTContext &context, const Clause &clause) {
  bool isScattered = false;
  for (auto [variable, components, mapper] : clause.component_lists()) {
    Expr *item = components.front().getAssociatedExpression();
    if (mapper || isa<OMPArrayShapingExpr>(arrayOf(item)))
      return false;
    isScattered |= mayHaveGaps(context, item);
  }
  return isScattered;
}

} // namespace

Outcome updatePieceByPiece(Site &site) {
  auto *update = dyn_cast<OMPTargetUpdateDirective>(site.statement);
  if (!update || site.isForDevice())
    return {};
  SmallVector<Stmt *> copies;
  SmallVector<OMPClause *> kept;
  for (OMPClause *clause : update->clauses()) {
    auto *to = dyn_cast<OMPToClause>(clause);
    auto *from = dyn_cast<OMPFromClause>(clause);
    if (!(to && needsPieces(site.context, *to)) && !(from && needsPieces(site.context, *from))) {
      kept.push_back(clause);
      continue;
    }
    for (Stmt *item : clause->children())
      copies.push_back(PieceCopier(site, to != nullptr)
                           .copy(arrayOf(cast<Expr>(item)), sectionsOf(cast<Expr>(item))));
  }
  if (copies.empty())
    return {};
  // The directive still waits for what it depends on.
  setClauses(site, *update, kept);
  removeClauses(site, *update, {llvm::omp::OMPC_nowait});
  Builder build{site};
  Stmt *pieces = build.block(copies);
  if (const auto *clause = update->getSingleClause<OMPIfClause>())
    pieces = build.onlyIf(argumentAsWritten(clause->getCondition()), pieces);
  site.statement = build.block({update, pieces});
  return {Outcome::Applied};
}

} // namespace offlink::workarounds::source
