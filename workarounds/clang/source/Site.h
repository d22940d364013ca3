// A statement that a workaround may rewrite, and what surrounds it.
#pragma once

#include "clang/AST/ASTContext.h"
#include "clang/AST/StmtOpenMP.h"
#include "llvm/ADT/StringSet.h"

namespace clang {
class Sema;
} // namespace clang

namespace offlink::workarounds::source {

struct Site {
  clang::Sema &sema;
  clang::ASTContext &context;
  /// The innermost function or lambda.
  clang::FunctionDecl &function;
  /// Assigning to this replaces the statement. Those within it have been rewritten already.
  clang::Stmt *&statement;
  /// The outermost comes first.
  llvm::ArrayRef<clang::Stmt *> parents;
  /// In a device's compile, what `tellDevices` was given in the host's.
  const llvm::StringSet<> &heardFromHost;

  clang::OMPExecutableDirective *directive() const {
    return llvm::dyn_cast<clang::OMPExecutableDirective>(statement);
  }
  clang::SourceLocation location() const { return statement->getBeginLoc(); }
  bool isForDevice() const { return context.getLangOpts().OpenMPIsTargetDevice; }
};

/// Defines a symbol whose name ends like this, for a later step of the compile to find.
void leaveMark(clang::Sema &sema, const llvm::Twine &name);

/// Each side sees its own macros and variants, so where both must agree, the host decides. `word`
/// has only letters and digits, and goes into the name of a symbol.
void tellDevices(const Site &site, llvm::StringRef word);
llvm::StringSet<> listenToHost(llvm::StringRef hostBitcode);

using Visitor =
    llvm::function_ref<void(clang::Stmt *&statement, llvm::ArrayRef<clang::Stmt *> parents)>;
/// Visits children before parents. It enters regions and lambdas, but not clauses.
void walk(clang::Stmt *&root, Visitor visit);

} // namespace offlink::workarounds::source
