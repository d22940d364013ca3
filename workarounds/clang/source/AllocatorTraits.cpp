// For a local variable, clang ignores a user's allocator, and with it the alignment trait. Where
// the function shows the traits with which the allocator is made, the variable gets that alignment.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"
#include "workarounds/clang/source/Variables.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

constexpr int alignmentTraitKey = 2;

/// Null unless `value` is a call of `omp_init_allocator`.
const Expr *traitsPassedIn(const Expr *value) {
  const auto *call = value ? dyn_cast<CallExpr>(value->IgnoreParenImpCasts()) : nullptr;
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->getNameAsString() == "omp_init_allocator" && call->getNumArgs() == 3
             ? call->getArg(2)
             : nullptr;
}

SmallVector<const Expr *> findTraits(const Site &site, const VarDecl &allocator) {
  SmallVector<const Expr *> traits = {traitsPassedIn(allocator.getInit())};
  Stmt *body = site.function.getBody();
  walk(body, [&](Stmt *statement, ArrayRef<Stmt *>) {
    if (auto *assignment = dyn_cast<BinaryOperator>(statement);
        assignment && variableOf(assignment->getLHS()) == &allocator)
      traits.push_back(traitsPassedIn(assignment->getRHS()));
    if (auto *directive = dyn_cast<OMPExecutableDirective>(statement))
      for (const auto *clause : directive->getClausesOfKind<OMPUsesAllocatorsClause>())
        for (unsigned index = 0; index < clause->getNumberOfAllocators(); ++index)
          if (variableOf(clause->getAllocatorData(index).Allocator) == &allocator)
            traits.push_back(clause->getAllocatorData(index).AllocatorTraits);
  });
  llvm::erase(traits, nullptr);
  return traits;
}

/// Searches a trait, or an array of them. Null if there is no alignment.
Expr *findAlignmentTrait(const ASTContext &context, const Expr *traits) {
  traits = traits->IgnoreParenImpCasts();
  if (const auto *address = dyn_cast<UnaryOperator>(traits))
    traits = address->getSubExpr();
  if (const VarDecl *variable = variableOf(traits))
    traits = variable->getAnyInitializer();
  const auto *list = dyn_cast_or_null<InitListExpr>(traits);
  if (!list)
    return nullptr;
  if (!list->getType()->isArrayType())
    return list->getNumInits() == 2 && isConstant(context, list->getInit(0), alignmentTraitKey)
               ? const_cast<Expr *>(list->getInit(1))
               : nullptr;
  for (const Expr *trait : list->inits())
    if (Expr *alignment = findAlignmentTrait(context, trait))
      return alignment;
  return nullptr;
}

} // namespace

Outcome obeyAlignmentTraits(Site &site) {
  bool changed = false;
  for (VarDecl *variable : findLocalVariables(site)) {
    const auto *allocation = variable->getAttr<OMPAllocateDeclAttr>();
    const VarDecl *allocator = allocation ? variableOf(allocation->getAllocator()) : nullptr;
    if (!allocator)
      continue;
    for (const Expr *traits : findTraits(site, *allocator)) {
      Expr *alignment = findAlignmentTrait(site.context, traits);
      if (!alignment)
        continue;
      Expr::EvalResult bytes;
      if (!alignment->EvaluateAsInt(bytes, site.context))
        return {Outcome::CannotBeApplied, "",
                "on a GPU, a local variable cannot take its alignment from a trait that is no "
                "constant; make it one, or call 'omp_alloc'"};
      if (bytes.Val.getInt().isPowerOf2() &&
          bytes.Val.getInt() > site.context.getDeclAlign(variable).getQuantity()) {
        variable->addAttr(AlignedAttr::CreateImplicit(site.context, true, alignment));
        changed = true;
      }
    }
  }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds::source
