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

Expr *Builder::callInC(StringRef function, ArrayRef<Expr *> arguments) const {
  ASTContext &context = site.context;
  SmallVector<QualType> types;
  for (const Expr *argument : arguments)
    types.push_back(argument->getType());
  QualType type = context.getFunctionType(context.VoidTy, types, {});
  DeclContext *scope = context.getTranslationUnitDecl();
  if (context.getLangOpts().CPlusPlus)
    scope = LinkageSpecDecl::Create(context, scope, {}, {}, LinkageSpecLanguageIDs::C, false);
  auto *callee = FunctionDecl::Create(context, scope, {}, {}, &context.Idents.get(function), type,
                                      nullptr, SC_Extern);
  callee->addAttr(NoThrowAttr::CreateImplicit(context));
  callee->addAttr(NoDebugAttr::CreateImplicit(context));
  SmallVector<ParmVarDecl *> parameters;
  for (QualType each : types)
    parameters.push_back(
        ParmVarDecl::Create(context, callee, {}, {}, nullptr, each, nullptr, SC_None, nullptr));
  callee->setParams(parameters);
  Expr *name =
      DeclRefExpr::Create(context, {}, {}, callee, false, site.location(), type, VK_LValue);
  return CallExpr::Create(context, site.sema.DefaultFunctionArrayConversion(name).get(), arguments,
                          context.VoidTy, VK_PRValue, site.location(), {});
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
