// The code that a statement may run, including what the language runs without a call in the text.
#pragma once

#include "workarounds/clang/source/Site.h"

namespace offlink::workarounds::source {

bool isFromLibrary(const clang::Decl &declaration);
/// Null if unknown. Templates are instantiated at the end of the file, so their pattern has to do.
const clang::FunctionDecl *definitionOf(const clang::FunctionDecl &function);

using Reader = llvm::function_ref<void(clang::Stmt &, llvm::ArrayRef<clang::Stmt *> parents)>;
/// Unlike `walk`, it also enters clauses, default arguments and default initialisers.
void readEvaluated(clang::Stmt *code, Reader read);

/// Also enters the functions that `code` may run. `meet` gets those that are a library's or have no
/// known body, and null where it is not known what runs.
void readReachable(clang::Stmt *code, Reader read,
                   llvm::function_ref<void(const clang::FunctionDecl *)> meet);

} // namespace offlink::workarounds::source
