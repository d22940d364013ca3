#include "workarounds/clang/source/Effects.h"

#include "workarounds/clang/source/Directives.h"

#include "clang/AST/ExprCXX.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace llvm::omp;

namespace offlink::workarounds::source {
namespace {

bool nameHasAny(const FunctionDecl &function, ArrayRef<StringRef> parts) {
  return function.getIdentifier() &&
         llvm::any_of(parts, [&](StringRef part) { return function.getName().contains(part); });
}

bool isFromLibrary(const FunctionDecl &function) {
  return function.getBuiltinID() != 0 ||
         function.getASTContext().getSourceManager().isInSystemHeader(function.getLocation());
}

/// Templates are instantiated at the end of the file, so their pattern has to do.
const FunctionDecl *definitionOf(const FunctionDecl &function) {
  if (const auto *method = dyn_cast<CXXMethodDecl>(&function); method && method->isVirtual())
    return nullptr;
  const FunctionDecl *definition = nullptr, *pattern = function.getTemplateInstantiationPattern();
  return function.hasBody(definition) || (pattern && pattern->hasBody(definition)) ? definition
                                                                                   : nullptr;
}

/// Follows each mention of a variable outwards through the expression, for as long as that still
/// designates the variable or a part of it.
class ChangeFinder {
public:
  Changes changes;

  /// With `isAlias`, the variable is a pointer to the object in question.
  void follow(Stmt *code, const VarDecl &variable, bool isAlias) {
    if (!followed.insert(&variable).second)
      return;
    walk(code, [&](Stmt *statement, ArrayRef<Stmt *> parents) {
      if (auto *directive = dyn_cast<OMPExecutableDirective>(statement))
        changes.isPlain |=
            !meansCopy(parents, variable) &&
            lists(*directive, variable, {OMPC_lastprivate, OMPC_linear, OMPC_reduction});
      auto *name = dyn_cast<DeclRefExpr>(statement);
      if (name && variableOf(name) == &variable && !name->isNonOdrUse() &&
          !meansCopy(parents, variable))
        followMention(*name, parents, isAlias);
    });
  }

private:
  llvm::SmallPtrSet<const VarDecl *, 8> followed;

  static bool meansCopy(ArrayRef<Stmt *> parents, const VarDecl &variable) {
    return llvm::any_of(parents, [&](Stmt *parent) {
      auto *directive = dyn_cast<OMPExecutableDirective>(parent);
      return directive && isPrivateIn(*directive, variable);
    });
  }

  static bool isReadOnly(const Expr &expression, bool isPointer) {
    QualType type = isPointer ? expression.getType()->getPointeeType() : expression.getType();
    const CXXRecordDecl *record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
    return !type.isNull() && type.isConstQualified() &&
           !(record && record->hasDefinition() && record->hasMutableFields());
  }

  /// Whether `outer` designates what its operand does, or a part of it, or points there.
  static bool passesOn(const Stmt &outer) {
    if (const auto *unary = dyn_cast<UnaryOperator>(&outer))
      return llvm::is_contained({UO_AddrOf, UO_Deref, UO_Real, UO_Imag}, unary->getOpcode());
    if (const auto *binary = dyn_cast<BinaryOperator>(&outer))
      return binary->isCommaOp() || (binary->isAdditiveOp() && binary->getType()->isPointerType());
    if (const auto *cast = dyn_cast<CastExpr>(&outer))
      return cast->isGLValue() || cast->getType()->isPointerType();
    if (const auto *member = dyn_cast<MemberExpr>(&outer))
      return isa<FieldDecl>(member->getMemberDecl());
    if (const auto *call = dyn_cast<CallExpr>(&outer))
      return llvm::is_contained({Builtin::BImove, Builtin::BIforward, Builtin::BIaddressof},
                                call->getBuiltinCallee());
    return isa<ParenExpr, FullExpr, ArraySubscriptExpr, ConditionalOperator>(outer);
  }

  static bool isLoad(const Stmt &statement) {
    const auto *cast = dyn_cast<CastExpr>(&statement);
    return cast && cast->getCastKind() == CK_LValueToRValue;
  }

  void followMention(Expr &name, ArrayRef<Stmt *> parents, bool isAlias) {
    Expr *inner = &name;
    if (isAlias && !parents.empty() && isLoad(*parents.back())) {
      inner = cast<Expr>(parents.back());
      parents = parents.drop_back();
    } else if (isAlias) {
      changes.isUnknown = true;
      return;
    }
    for (; !parents.empty(); parents = parents.drop_back()) {
      Stmt &outer = *parents.back();
      if (isLoad(outer) || isReadOnly(*inner, inner->isPRValue()))
        return;
      if (!passesOn(outer))
        return judgeUse(*inner, parents);
      inner = cast<Expr>(&outer);
    }
  }

  void judgeUse(Expr &object, ArrayRef<Stmt *> parents) {
    Stmt *user = parents.back();
    auto *binary = dyn_cast<BinaryOperator>(user);
    auto *unary = dyn_cast<UnaryOperator>(user);
    auto *conversion = dyn_cast<CastExpr>(user);
    if ((binary && binary->isAssignmentOp() && binary->getLHS() == &object) ||
        (unary && unary->isIncrementDecrementOp()))
      (isAtomicTarget(object, parents) ? changes.isAtomic : changes.isPlain) = true;
    else if (binary)
      changes.isUnknown |= binary->isAssignmentOp() && object.isPRValue();
    else if (isa<AtomicExpr>(user))
      changes.isAtomic = true;
    else if (auto *call = dyn_cast<CallExpr>(user))
      judgeArgument(object, call->getDirectCallee(), {call->getArgs(), call->getNumArgs()});
    else if (auto *construction = dyn_cast<CXXConstructExpr>(user))
      judgeArgument(object, construction->getConstructor(),
                    {construction->getArgs(), construction->getNumArgs()});
    else if (auto *declarations = dyn_cast<DeclStmt>(user))
      followAliases(object, *declarations, parents.front());
    else if (conversion)
      changes.isUnknown |= conversion->getCastKind() == CK_PointerToIntegral;
    else
      // A lambda's body is walked like the rest.
      changes.isUnknown |=
          !isa<LambdaExpr, UnaryOperator, UnaryExprOrTypeTraitExpr, CompoundStmt>(user);
  }

  /// What an atomic construct captures, it writes plainly.
  static bool isAtomicTarget(Expr &object, ArrayRef<Stmt *> parents) {
    return llvm::any_of(parents, [&](Stmt *parent) {
      auto *atomic = dyn_cast<OMPAtomicDirective>(parent);
      auto is = [&](Expr *capture) {
        return capture && capture->IgnoreParenImpCasts() == object.IgnoreParenImpCasts();
      };
      return atomic && !is(atomic->getV()) && !is(atomic->getR());
    });
  }

  void followAliases(Expr &object, DeclStmt &declarations, Stmt *code) {
    for (Decl *declaration : declarations.decls())
      if (auto *alias = dyn_cast<VarDecl>(declaration); alias && alias->getInit() == &object)
        follow(code, *alias, object.isPRValue());
  }

  void judgeArgument(Expr &object, const FunctionDecl *callee, ArrayRef<Expr *> arguments) {
    if (callee && callee->getBuiltinID() != 0) {
      (nameHasAny(*callee, {"atom", "__sync_"}) ? changes.isAtomic : changes.isPlain) = true;
      return;
    }
    const FunctionDecl *definition = callee ? definitionOf(*callee) : nullptr;
    // An operator that is a member has its object as the first argument.
    size_t position = llvm::find(arguments, &object) - arguments.begin();
    if (definition && arguments.size() == definition->getNumParams() + 1 &&
        definition->isOverloadedOperator())
      arguments = arguments.drop_front(), --position;
    if (!definition || isa<CXXConstructorDecl>(definition) || position >= arguments.size() ||
        arguments.size() != definition->getNumParams())
      changes.isUnknown = true;
    else
      follow(definition->getBody(), *definition->getParamDecl(position), object.isPRValue());
  }
};

class OrderingFinder {
public:
  Ordering ordering = Ordering::None;

  void search(Stmt *code) {
    walk(code, [&](Stmt *statement, ArrayRef<Stmt *>) {
      if (auto *directive = dyn_cast<OMPExecutableDirective>(statement))
        raise(isThreadsOwn(*directive) ? Ordering::None : Ordering::Certain);
      else if (auto *call = dyn_cast<CallExpr>(statement))
        searchCallee(call->getDirectCallee());
      else if (auto *construction = dyn_cast<CXXConstructExpr>(statement))
        searchCallee(construction->getConstructor());
      else if (isa<AtomicExpr, AsmStmt>(statement))
        raise(Ordering::Possible);
    });
  }

private:
  llvm::SmallPtrSet<const FunctionDecl *, 8> searched;

  void raise(Ordering found) { ordering = std::max(ordering, found); }

  static bool isThreadsOwn(const OMPExecutableDirective &directive) {
    if (isa<OMPAtomicDirective>(directive))
      return llvm::none_of(
          directive.clauses(),
          llvm::IsaPred<OMPSeqCstClause, OMPAcqRelClause, OMPAcquireClause, OMPReleaseClause>);
    const auto *binding = directive.getSingleClause<OMPBindClause>();
    if (isa<OMPGenericLoopDirective>(directive))
      return !binding || binding->getBindKind() == OMPC_BIND_thread;
    return isa<OMPSimdDirective, OMPScanDirective>(directive) ||
           isOpenMPLoopTransformationDirective(directive.getDirectiveKind());
  }

  void searchCallee(const FunctionDecl *callee) {
    if (!callee)
      return raise(Ordering::Possible);
    if (callee->isTrivial() || !searched.insert(callee).second)
      return;
    const FunctionDecl *definition = definitionOf(*callee);
    if (nameHasAny(*callee, {"_lock", "barrier", "fence", "sync"}) && !definition)
      raise(Ordering::Certain);
    else if (isFromLibrary(*callee))
      raise(nameHasAny(*callee, {"atom", "exchange", "fetch_", "load", "store"})
                ? Ordering::Possible
                : Ordering::None);
    else if (definition)
      search(definition->getBody());
    else
      raise(Ordering::Possible);
  }
};

} // namespace

Changes findChanges(Stmt *code, const VarDecl &variable) {
  ChangeFinder finder;
  finder.follow(code, variable, /*isAlias=*/false);
  return finder.changes;
}

Ordering findOrdering(Stmt *code) {
  OrderingFinder finder;
  finder.search(code);
  return finder.ordering;
}

} // namespace offlink::workarounds::source
