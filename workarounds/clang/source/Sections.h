// The array sections in the item of a clause.
#pragma once

#include "workarounds/clang/source/Site.h"

namespace offlink::workarounds::source {

/// One for each dimension, the first dimension first.
llvm::SmallVector<clang::ArraySectionExpr *> sectionsOf(clang::Expr *item);
bool mayHaveGaps(const clang::ASTContext &context, clang::Expr *item);

} // namespace offlink::workarounds::source
