// The local variables that a statement creates.
#pragma once

#include "workarounds/clang/VariableNotes.h"
#include "workarounds/clang/source/Site.h"

namespace offlink::workarounds::source {

/// Those that it declares or allocates, or a directive's private copies.
llvm::SmallVector<clang::VarDecl *> findLocalVariables(const Site &site);

/// Leaves a note for `applyVariableNotes`, in case clang globalizes the variable.
void addNote(clang::VarDecl &variable, llvm::StringRef kind, clang::CharUnits amount);

} // namespace offlink::workarounds::source
