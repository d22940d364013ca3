// Clang chooses among the directives of a `metadirective` as it parses, and takes a condition that
// is no constant for false. The other choices leave no trace in the tree, so they cannot be
// restored. Most programs compute the same whichever runs, so this is a warning.

#include "workarounds/clang/source/Repairs.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

using Selectors = SmallVector<std::unique_ptr<OMPTraitInfo>, 4>;

/// Only a private list of the context keeps the conditions. An explicit instantiation may name it.
const Selectors &selectorsOf(const ASTContext &context);
template <Selectors ASTContext::*list> struct SelectorAccess {
  friend const Selectors &selectorsOf(const ASTContext &context) { return context.*list; }
};
template struct SelectorAccess<&ASTContext::OMPTraitInfoVector>;

} // namespace

SmallVector<SourceLocation> findIgnoredConditions(ASTContext &context) {
  SmallVector<SourceLocation> places;
  for (const std::unique_ptr<OMPTraitInfo> &traits : selectorsOf(context))
    traits->anyScoreOrCondition([&](Expr *&condition, bool isScore) {
      // The list also has the conditions of `declare variant`, which may depend on a template.
      if (condition && !isScore && !condition->isInstantiationDependent() &&
          !condition->isIntegerConstantExpr(context))
        places.push_back(condition->getBeginLoc());
      return false;
    });
  return places;
}

} // namespace offlink::workarounds::source
