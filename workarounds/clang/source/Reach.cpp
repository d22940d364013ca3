#include "workarounds/clang/source/Reach.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/ExprConcepts.h"
#include "clang/AST/ExprOpenMP.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

SmallVector<Stmt *> evaluatedPartsOf(Stmt &statement) {
  if (auto *region = dyn_cast<CapturedStmt>(&statement))
    return {region->getCapturedStmt()};
  if (auto *argument = dyn_cast<CXXDefaultArgExpr>(&statement))
    return {argument->getExpr()};
  if (auto *initializer = dyn_cast<CXXDefaultInitExpr>(&statement))
    return {initializer->getExpr()};
  SmallVector<Stmt *> parts(statement.children());
  if (auto *list = dyn_cast<InitListExpr>(&statement))
    parts.push_back(list->getArrayFiller());
  if (auto *lambda = dyn_cast<LambdaExpr>(&statement); lambda && lambda->isGenericLambda()) {
    auto instances = lambda->getDependentCallOperator()->specializations();
    if (!instances.empty() &&
        llvm::all_of(instances, [](FunctionDecl *instance) { return instance->hasBody(); })) {
      llvm::erase(parts, lambda->getBody());
      for (FunctionDecl *instance : instances)
        parts.push_back(instance->getBody());
    }
  }
  if (auto *directive = dyn_cast<OMPExecutableDirective>(&statement))
    for (OMPClause *clause : directive->clauses()) {
      // A list's items are named, not evaluated.
      llvm::copy_if(clause->children(), std::back_inserter(parts), [](Stmt *item) {
        return isa_and_nonnull<Expr>(item) && cast<Expr>(item)->isPRValue();
      });
      if (OMPClauseWithPreInit *early = OMPClauseWithPreInit::get(clause))
        parts.push_back(early->getPreInitStmt());
    }
  return parts;
}

void readUnder(SmallVector<Stmt *> &parents, Stmt *statement, Reader read) {
  if (!statement)
    return;
  read(*statement, parents);
  parents.push_back(statement);
  for (Stmt *part : evaluatedPartsOf(*statement))
    readUnder(parents, part, read);
  parents.pop_back();
}

/// Whether it is known to run nothing but its parts.
bool runsOnlyItsParts(const Stmt &statement) {
  return isa<CompoundStmt, NullStmt, IfStmt, SwitchStmt, SwitchCase, ForStmt, CXXForRangeStmt,
             WhileStmt, DoStmt, BreakStmt, ContinueStmt, ReturnStmt, GotoStmt, LabelStmt,
             AttributedStmt, CapturedStmt, OMPExecutableDirective, OMPCanonicalLoop>(statement) ||
         isa<IntegerLiteral, FloatingLiteral, ImaginaryLiteral, CharacterLiteral, StringLiteral,
             CXXBoolLiteralExpr, CXXNullPtrLiteralExpr, GNUNullExpr, PredefinedExpr, SourceLocExpr,
             UnaryExprOrTypeTraitExpr, OffsetOfExpr, TypeTraitExpr, CXXNoexceptExpr, SizeOfPackExpr,
             ConceptSpecializationExpr, RequiresExpr>(statement) ||
         isa<DeclRefExpr, CXXThisExpr, MemberExpr, ArraySubscriptExpr, UnaryOperator,
             BinaryOperator, CXXRewrittenBinaryOperator, AbstractConditionalOperator, CastExpr,
             ParenExpr, FullExpr, StmtExpr, ChooseExpr, GenericSelectionExpr, PseudoObjectExpr,
             OpaqueValueExpr, LambdaExpr, ExtVectorElementExpr, ShuffleVectorExpr,
             ConvertVectorExpr>(statement) ||
         isa<InitListExpr, CXXStdInitializerListExpr, CompoundLiteralExpr, ImplicitValueInitExpr,
             CXXScalarValueInitExpr, ArrayInitLoopExpr, ArrayInitIndexExpr,
             MaterializeTemporaryExpr, CXXDefaultArgExpr, CXXDefaultInitExpr>(statement) ||
         // In a template's pattern, `enterClass` covers what these run.
         isa<SubstNonTypeTemplateParmExpr, DependentScopeDeclRefExpr, CXXDependentScopeMemberExpr,
             OverloadExpr, CXXUnresolvedConstructExpr, ParenListExpr, PackExpansionExpr,
             CXXFoldExpr>(statement);
}

struct Reach {
  Reader read;
  llvm::function_ref<void(const FunctionDecl *)> meet;
  llvm::SmallPtrSet<const Decl *, 8> entered = {};

  void enterCode(Stmt *code) {
    readEvaluated(code, [&](Stmt &statement, ArrayRef<Stmt *> parents) {
      read(statement, parents);
      if (auto *call = dyn_cast<CallExpr>(&statement))
        enterFunction(call->getDirectCallee());
      else if (auto *construction = dyn_cast<CXXConstructExpr>(&statement))
        enterFunction(construction->getConstructor());
      else if (auto *inherited = dyn_cast<CXXInheritedCtorInitExpr>(&statement))
        enterFunction(inherited->getConstructor());
      else if (auto *temporary = dyn_cast<CXXBindTemporaryExpr>(&statement))
        enterDestructor(temporary->getType());
      else if (auto *allocation = dyn_cast<CXXNewExpr>(&statement))
        enterFunction(allocation->getOperatorNew());
      else if (auto *deletion = dyn_cast<CXXDeleteExpr>(&statement))
        enterFunction(deletion->getOperatorDelete()), enterDestructor(deletion->getDestroyedType());
      else if (auto *declarations = dyn_cast<DeclStmt>(&statement))
        enterEndOfScope(*declarations);
      else if (!runsOnlyItsParts(statement))
        meet(nullptr);
    });
  }

  void enterEndOfScope(DeclStmt &declarations) {
    for (Decl *declaration : declarations.decls())
      if (auto *variable = dyn_cast<VarDecl>(declaration)) {
        enterDestructor(variable->getType());
        if (const auto *cleanup = variable->getAttr<CleanupAttr>())
          enterFunction(cleanup->getFunctionDecl());
      }
  }

  void enterDestructor(QualType type) {
    const CXXRecordDecl *record =
        type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (!record || !record->hasDefinition() || record->hasTrivialDestructor())
      return;
    if (const CXXDestructorDecl *own = record->getDestructor(); own && !own->isDefaulted())
      enterFunction(own);
    for (const CXXBaseSpecifier &base : record->bases())
      enterDestructor(base.getType());
    for (const FieldDecl *field : record->fields())
      enterDestructor(field->getType());
  }

  void enterFunction(const FunctionDecl *function) {
    if (!function)
      return meet(nullptr);
    if (function->isTrivial() || !entered.insert(function).second)
      return;
    const FunctionDecl *definition = isFromLibrary(*function) ? nullptr : definitionOf(*function);
    if (!definition || definition->isTemplated())
      enterTemplateArguments(*function);
    if (!definition)
      return meet(function);
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
      for (const CXXCtorInitializer *initializer : constructor->inits())
        enterCode(initializer->getInit());
    enterCode(definition->getBody());
  }

  /// A template whose instance is not read may run the code of the types that it is given.
  void enterTemplateArguments(const FunctionDecl &function) {
    if (const TemplateArgumentList *arguments = function.getTemplateSpecializationArgs())
      enterClasses(arguments->asArray());
    if (const auto *owner = dyn_cast<ClassTemplateSpecializationDecl>(function.getParent()))
      enterClasses(owner->getTemplateArgs().asArray());
  }

  void enterClasses(ArrayRef<TemplateArgument> arguments) {
    for (const TemplateArgument &argument : arguments)
      if (argument.getKind() == TemplateArgument::Pack)
        enterClasses(argument.pack_elements());
      else if (argument.getKind() == TemplateArgument::Type)
        enterClass(argument.getAsType().getNonReferenceType());
  }

  void enterClass(QualType type) {
    if (type->getPointeeOrArrayElementType()->isFunctionType() ||
        type->isMemberFunctionPointerType())
      return meet(nullptr);
    const CXXRecordDecl *record = type->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
    if (!record || !record->hasDefinition() || !entered.insert(record).second)
      return;
    if (const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(record))
      enterClasses(instance->getTemplateArgs().asArray());
    if (isFromLibrary(*record))
      return;
    enterDestructor(type);
    for (const CXXBaseSpecifier &base : record->bases())
      enterClass(base.getType());
    // Constructors, operators and conversions have no identifier.
    for (const Decl *member : record->decls())
      if (const FunctionDecl *method = member->getAsFunction();
          method && !method->getIdentifier() && method->isUserProvided() && !method->isImplicit())
        enterFunction(method);
  }
};

} // namespace

bool isFromLibrary(const Decl &declaration) {
  const auto *function = dyn_cast<FunctionDecl>(&declaration);
  return (function &&
          (function->getBuiltinID() != 0 ||
           (function->isImplicit() && function->isReplaceableGlobalAllocationFunction()))) ||
         declaration.getASTContext().getSourceManager().isInSystemHeader(declaration.getLocation());
}

const FunctionDecl *definitionOf(const FunctionDecl &function) {
  if (const auto *method = dyn_cast<CXXMethodDecl>(&function); method && method->isVirtual())
    return nullptr;
  const FunctionDecl *definition = nullptr, *pattern = function.getTemplateInstantiationPattern();
  return function.hasBody(definition) || (pattern && pattern->hasBody(definition)) ? definition
                                                                                   : nullptr;
}

void readEvaluated(Stmt *code, Reader read) {
  SmallVector<Stmt *> parents;
  readUnder(parents, code, read);
}

void readReachable(Stmt *code, Reader read, llvm::function_ref<void(const FunctionDecl *)> meet) {
  Reach{read, meet}.enterCode(code);
}

} // namespace offlink::workarounds::source
