// Reads and edits OpenMP directives, which clang's interface treats as final.
#pragma once

#include "workarounds/clang/source/Site.h"

namespace offlink::workarounds::source {

/// The variable that an expression or a clause's item names, or null.
clang::VarDecl *variableOf(const clang::Stmt *item);
/// Whether a clause of one of these kinds lists the variable.
bool lists(const clang::OMPExecutableDirective &directive, const clang::VarDecl &variable,
           llvm::ArrayRef<clang::OpenMPClauseKind> kinds);
/// Whether it is the counter of one of the directive's loops.
bool counts(const clang::OMPExecutableDirective &directive, const clang::VarDecl &variable);
/// By any clause, or as a counter.
bool isPrivateIn(const clang::OMPExecutableDirective &directive, const clang::VarDecl &variable);
/// Whether clang makes a function of its region.
bool isOutlined(const clang::OMPExecutableDirective &directive);
bool isPrivateByDefault(const clang::OMPExecutableDirective &directive);
/// Whether a clause's argument is known to be this number.
bool isConstant(const clang::ASTContext &context, const clang::Stmt *argument, int value);
/// The variables that stand for a clause's items inside the construct.
llvm::SmallVector<clang::VarDecl *> privateCopiesOf(clang::OMPExecutableDirective &directive);
/// The site's `reduction` clauses whose copies a GPU's threads or teams send to each other.
llvm::SmallVector<clang::OMPReductionClause *> findReductionsAmongThreads(const Site &site);

/// A directive has a region for each function that clang outlines from it, the outermost first.
llvm::SmallVector<clang::CapturedStmt *> regionsOf(clang::OMPExecutableDirective &directive);
/// The one that becomes the kernel.
clang::CapturedStmt &kernelOf(clang::OMPExecutableDirective &target);
void setBody(clang::CapturedStmt &region, clang::Stmt *body);
bool capturesByCopy(const clang::CapturedStmt &region, const clang::VarDecl &variable);
/// Returns the expression whose address the region then gets, or null if it lacks the variable.
clang::Expr **captureByReference(const Site &site, clang::CapturedStmt &region,
                                 const clang::VarDecl &variable);

/// Its clauses, its region and the expressions that clang has worked out for its loops.
clang::OMPChildren &partsOf(clang::OMPExecutableDirective &directive);
void setClauses(const Site &site, clang::OMPExecutableDirective &directive,
                llvm::ArrayRef<clang::OMPClause *> clauses);
/// It comes first, and so wins over others of its kind.
void addClause(const Site &site, clang::OMPExecutableDirective &directive,
               clang::OMPClause *clause);
void removeClauses(const Site &site, clang::OMPExecutableDirective &directive,
                   llvm::ArrayRef<clang::OpenMPClauseKind> kinds);
void addOrderedClause(const Site &site, clang::OMPExecutableDirective &directive);
/// Adds `if(simd: 0)`.
void forbidVectors(const Site &site, clang::OMPExecutableDirective &directive);
/// Takes the variable out of `firstprivate` and `lastprivate`, so that the construct uses the
/// original.
void unprivatize(const Site &site, clang::OMPExecutableDirective &directive,
                 const clang::VarDecl &variable);
/// The expressions that every kind of loop directive has.
clang::OMPLoopDirective::HelperExprs helpersOf(clang::OMPLoopDirective &loop);

/// Clang makes a kernel SPMD if a parallel directive is all that its target or teams region holds.
/// This hides the region's statement, so that one thread runs it.
void hideFromSpmdChoice(const Site &site, clang::OMPExecutableDirective &directive);

} // namespace offlink::workarounds::source
