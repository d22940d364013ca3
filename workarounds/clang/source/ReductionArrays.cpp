// Clang's reductions of arrays have faults on both sides of a compile.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

std::optional<int64_t> evaluateBound(const ASTContext &context, const Expr &bound) {
  Expr::EvalResult result;
  return bound.EvaluateAsInt(result, context) ? result.Val.getInt().tryExtValue() : std::nullopt;
}

/// `whole` is null unless the section is one of an array whose size is a constant.
std::optional<int64_t> lengthOf(const ASTContext &context, const ArraySectionExpr &section,
                                const ConstantArrayType *whole) {
  if (section.getLength())
    return evaluateBound(context, *section.getLength());
  if (section.getColonLocFirst().isInvalid())
    return 1;
  std::optional<int64_t> first =
      section.getLowerBound() ? evaluateBound(context, *section.getLowerBound()) : 0;
  if (!whole || !first)
    return std::nullopt;
  return whole->getSize().getSExtValue() - *first;
}

/// From a section's first element to its last, if that is a constant.
std::optional<int64_t> countElements(const ASTContext &context, const Expr *item) {
  if (!isa<ArraySectionExpr>(item))
    return std::nullopt;
  // The stride is 0 where it is not known.
  int64_t count = 1, stride = 1;
  while (isa<ArraySectionExpr, ArraySubscriptExpr>(item)) {
    const auto *section = dyn_cast<ArraySectionExpr>(item);
    const Expr *base = section ? section->getBase() : cast<ArraySubscriptExpr>(item)->getBase();
    const ConstantArrayType *whole =
        context.getAsConstantArrayType(ArraySectionExpr::getBaseOriginalType(base));
    std::optional<int64_t> length = section ? lengthOf(context, *section, whole) : 1;
    if (!length || (*length != 1 && stride == 0))
      return std::nullopt;
    if (*length <= 0)
      return 0;
    count += (*length - 1) * stride;
    stride *= whole ? whole->getSize().getSExtValue() : 0;
    item = base->IgnoreParenImpCasts();
  }
  return count;
}

/// The items and their private copies, in all reductions but those that one thread does in place.
SmallVector<std::pair<Stmt *, Expr *>> findReducedItems(const Site &site) {
  SmallVector<std::pair<Stmt *, Expr *>> items;
  auto add = [&](auto *clause) {
    for (auto [item, copy] : llvm::zip(clause->children(), clause->privates()))
      items.emplace_back(item, copy);
  };
  for (OMPReductionClause *clause : findReductionsAmongThreads(site))
    add(clause);
  OpenMPDirectiveKind kind = site.directive()->getDirectiveKind();
  for (OMPClause *clause : site.directive()->clauses())
    if (auto *forTasks = dyn_cast<OMPTaskReductionClause>(clause))
      add(forTasks);
    else if (isa<OMPInReductionClause>(clause) && isOpenMPTaskingDirective(kind))
      add(cast<OMPInReductionClause>(clause));
    else if (isa<OMPReductionClause>(clause) && isOpenMPTaskLoopDirective(kind))
      add(cast<OMPReductionClause>(clause));
  return items;
}

} // namespace

// Unless only its last dimension has a length, and that is written as a constant, a section's
// private copy is a variable-length array. A GPU's threads then exchange only its first element,
// and tasks pass its length in a thread-local variable.
Outcome sizeReducedSections(Site &site) {
  if (!site.directive())
    return {};
  bool changed = false;
  for (auto [item, copy] : findReducedItems(site)) {
    const VariableArrayType *array = site.context.getAsVariableArrayType(copy->getType());
    if (!array)
      continue;
    std::optional<int64_t> count = countElements(site.context, cast<Expr>(item));
    if (!count)
      return {Outcome::CannotBeApplied, "",
              "clang cannot reduce an array or section of variable length on a GPU; give it a "
              "constant length, or update its elements with 'atomic'"};
    QualType type = site.context.getConstantArrayType(
        array->getElementType(), llvm::APSInt::get(*count), nullptr, ArraySizeModifier::Normal, 0);
    copy->setType(type);
    variableOf(copy)->setType(type);
    changed = true;
  }
  return Outcome::appliedIf(changed);
}

// The host's atomic update of an array's `bool` mixes one bit with eight, which is invalid IR.
// Clang takes a lock instead if the combiner does not look like an assignment.
Outcome lockBoolReductions(Site &site) {
  if (!site.directive())
    return {};
  bool changed = false;
  for (OMPClause *each : site.directive()->clauses())
    if (auto *clause = dyn_cast<OMPReductionClause>(each))
      for (auto [copy, combiner] : llvm::zip(clause->privates(), clause->reduction_ops()))
        if (copy->getType()->isArrayType() && isa<BinaryOperator>(combiner) &&
            site.context.getBaseElementType(copy->getType())->isBooleanType()) {
          combiner = new (site.context) ParenExpr(site.location(), site.location(), combiner);
          changed = true;
        }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds::source
