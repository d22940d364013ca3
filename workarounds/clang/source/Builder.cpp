#include "workarounds/clang/source/Builder.h"

#include "clang/AST/Attr.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace offlink::workarounds::source {

VarDecl *Builder::variable(QualType type, Expr *initialValue) const {
  auto *variable = VarDecl::Create(site.context, &site.function, site.location(), site.location(),
                                   &site.context.Idents.get("offlink"), type, nullptr, SC_None);
  variable->setImplicit();
  variable->setIsUsed();
  variable->addAttr(NoDebugAttr::CreateImplicit(site.context));
  if (initialValue)
    variable->setInit(valueOf(initialValue));
  return variable;
}

Stmt *Builder::declare(VarDecl *variable) const {
  return new (site.context) DeclStmt(DeclGroupRef(variable), site.location(), site.location());
}

Expr *Builder::name(VarDecl *variable) const {
  return DeclRefExpr::Create(site.context, {}, {}, variable,
                             /*RefersToEnclosingVariableOrCapture=*/false, site.location(),
                             variable->getType(), VK_LValue);
}

Expr *Builder::number(unsigned value) const {
  return site.sema.ActOnIntegerConstant(site.location(), value).get();
}

Expr *Builder::valueOf(Expr *object) const {
  return site.sema.DefaultLvalueConversion(object).get();
}

Expr *Builder::unary(UnaryOperatorKind operation, Expr *operand) const {
  return site.sema.CreateBuiltinUnaryOp(site.location(), operation, operand).get();
}

Expr *Builder::binary(Expr *left, BinaryOperatorKind operation, Expr *right) const {
  return site.sema.CreateBuiltinBinOp(site.location(), operation, left, right).get();
}

Stmt *Builder::onlyIf(Expr *condition, Stmt *statement) const {
  return IfStmt::Create(site.context, site.location(), IfStatementKind::Ordinary, nullptr, nullptr,
                        valueOf(condition), site.location(), site.location(), statement);
}

CompoundStmt *Builder::block(ArrayRef<Stmt *> statements) const {
  return CompoundStmt::Create(site.context, statements, {}, site.location(), site.location());
}

CapturedStmt *Builder::region(CapturedStmt &model, Stmt *body) const {
  auto *declaration = CapturedDecl::Create(site.context, model.getCapturedDecl()->getParent(), 1);
  declaration->setContextParam(0, model.getCapturedDecl()->getContextParam());
  declaration->setBody(body);
  return CapturedStmt::Create(site.context, body, CR_OpenMP,
                              {model.capture_begin(), model.capture_end()},
                              {model.capture_init_begin(), model.capture_init_end()}, declaration,
                              const_cast<RecordDecl *>(model.getCapturedRecordDecl()));
}

} // namespace offlink::workarounds::source
