// Turns one combination of `taskloop` into another.
#pragma once

#include "workarounds/clang/source/Directives.h"

namespace offlink::workarounds::source {

/// Both must be with `parallel`, or both without. They then have the same regions and the same
/// expressions for their loops.
template <class New> clang::Stmt *recreateAs(const Site &site, clang::OMPLoopDirective &old) {
  auto create = [&](auto... hasCancel) {
    return New::Create(site.context, old.getBeginLoc(), old.getEndLoc(), old.getLoopsNumber(),
                       old.clauses(), old.getAssociatedStmt(), helpersOf(old), hasCancel...);
  };
  New *made = nullptr;
  // Device runtimes never cancel.
  if constexpr (requires { made->hasCancel(); })
    made = create(false);
  else
    made = create();
  llvm::copy(partsOf(old).getChildren(), partsOf(*made).getChildren().begin());
  return made;
}

} // namespace offlink::workarounds::source
