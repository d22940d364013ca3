// The variables that belong to a target region, such as the scalars that it uses without a clause.
#pragma once

#include "workarounds/clang/source/Site.h"

namespace offlink::workarounds::source {

/// Those that start with the host's value, and that all teams and threads are meant to share.
llvm::SmallVector<clang::VarDecl *> findTargetVariables(clang::OMPExecutableDirective &target);

/// The directives that `outer` holds directly, or within plain blocks.
llvm::SmallVector<clang::OMPExecutableDirective *>
findInnerDirectives(clang::OMPExecutableDirective &outer);

} // namespace offlink::workarounds::source
