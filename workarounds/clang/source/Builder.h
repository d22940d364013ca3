// Builds statements for a site, with the conversions that the language implies.
#pragma once

#include "workarounds/clang/source/Site.h"

namespace offlink::workarounds::source {

struct Builder {
  const Site &site;

  /// A local variable, which `declare` must place.
  clang::VarDecl *variable(clang::QualType type, clang::Expr *initialValue = nullptr) const;
  clang::Stmt *declare(clang::VarDecl *variable) const;
  clang::Expr *name(clang::VarDecl *variable) const;
  clang::Expr *number(unsigned value) const;
  clang::Expr *valueOf(clang::Expr *object) const;
  clang::Expr *unary(clang::UnaryOperatorKind operation, clang::Expr *operand) const;
  clang::Expr *binary(clang::Expr *left, clang::BinaryOperatorKind operation,
                      clang::Expr *right) const;
  /// Calls a function that returns nothing, and whose parameters have the arguments' types.
  clang::Expr *callInC(llvm::StringRef function, llvm::ArrayRef<clang::Expr *> arguments) const;
  clang::Stmt *onlyIf(clang::Expr *condition, clang::Stmt *statement) const;
  clang::CompoundStmt *block(llvm::ArrayRef<clang::Stmt *> statements) const;
  /// A region that clang does not outline, with the same captures as `model`.
  clang::CapturedStmt *region(clang::CapturedStmt &model, clang::Stmt *body) const;
};

} // namespace offlink::workarounds::source
