#include "workarounds/clang/source/Effects.h"

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Reach.h"

#include "clang/AST/ExprCXX.h"
#include "clang/Basic/Builtins.h"

using namespace clang;
using namespace llvm::omp;

namespace offlink::workarounds::source {
namespace {

bool nameHasAny(const NamedDecl &declaration, ArrayRef<StringRef> parts) {
  return declaration.getIdentifier() &&
         llvm::any_of(parts, [&](StringRef part) { return declaration.getName().contains(part); });
}

bool isReadOnly(QualType type) {
  const CXXRecordDecl *record =
      type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return !type.isNull() && type.isConstQualified() &&
         !(record && record->hasDefinition() && record->hasMutableFields());
}

/// A view of an object designates it or a part of it, or points there.
bool isView(const Expr &expression) {
  return expression.isGLValue() || expression.getType()->isPointerType();
}

bool isReadOnlyView(const Expr &view) {
  return isReadOnly(view.isGLValue() ? view.getType() : view.getType()->getPointeeType());
}

bool mayDropConst(const Stmt &statement) {
  const auto *cast = dyn_cast<CastExpr>(&statement);
  if (!cast || !isView(*cast) || isReadOnlyView(*cast))
    return false;
  return llvm::is_contained({CK_Dependent, CK_IntegralToPointer}, cast->getCastKind()) ||
         (cast->getCastKind() != CK_LValueToRValue && isReadOnlyView(*cast->getSubExpr()));
}

/// Follows each mention of a variable outwards through the expression, for as long as that is a
/// view of the variable. A use that is not recognised lets the view escape.
class ChangeFinder {
public:
  Changes changes;
  bool escapesAsConst = false;

  /// With `isPointer`, the variable points to the object in question, and so do its copies.
  void follow(Stmt *code, const VarDecl &variable, bool isPointer) {
    if (!followed.insert(&variable).second)
      return;
    readEvaluated(code, [&](Stmt &statement, ArrayRef<Stmt *> parents) {
      auto *directive = dyn_cast<OMPExecutableDirective>(&statement);
      auto *name = dyn_cast<DeclRefExpr>(&statement);
      bool isMention = name && variableOf(name) == &variable && !name->isNonOdrUse();
      if ((!directive && !isMention) || (!isPointer && meansCopy(parents, variable)))
        return;
      if (directive)
        changes.isPlain |= lists(*directive, variable,
                                 {OMPC_lastprivate, OMPC_linear, OMPC_reduction, OMPC_in_reduction,
                                  OMPC_task_reduction, OMPC_copyprivate, OMPC_detach});
      else if (!isPointer)
        followView(name, parents);
      else if (!parents.empty() && isLoad(*parents.back()))
        followView(cast<Expr>(parents.back()), parents.drop_back());
      else
        escape(isReadOnly(variable.getType()->getPointeeType()));
    });
  }

private:
  llvm::SmallPtrSet<const VarDecl *, 8> followed;

  void escape(bool isConst) { (isConst ? escapesAsConst : changes.isUnknown) = true; }

  static bool meansCopy(ArrayRef<Stmt *> parents, const VarDecl &variable) {
    return llvm::any_of(parents, [&](Stmt *parent) {
      auto *directive = dyn_cast<OMPExecutableDirective>(parent);
      return directive && isPrivateIn(*directive, variable);
    });
  }

  static bool isLoad(const Stmt &statement) {
    const auto *cast = dyn_cast<CastExpr>(&statement);
    return cast && cast->getCastKind() == CK_LValueToRValue;
  }

  /// Whether `user` only makes another view of its operand.
  static bool passesOn(const Stmt &user) {
    if (const auto *unary = dyn_cast<UnaryOperator>(&user))
      return llvm::is_contained({UO_AddrOf, UO_Deref, UO_Real, UO_Imag, UO_Extension},
                                unary->getOpcode());
    if (const auto *binary = dyn_cast<BinaryOperator>(&user))
      return binary->isCommaOp() || (binary->isAdditiveOp() && binary->getType()->isPointerType());
    if (const auto *cast = dyn_cast<CastExpr>(&user))
      return isView(*cast);
    if (const auto *member = dyn_cast<MemberExpr>(&user))
      return isa<FieldDecl>(member->getMemberDecl());
    if (const auto *call = dyn_cast<CallExpr>(&user))
      return llvm::is_contained({Builtin::BImove, Builtin::BIforward, Builtin::BIaddressof},
                                call->getBuiltinCallee());
    return isa<ParenExpr, FullExpr, ArraySubscriptExpr, ConditionalOperator>(user);
  }

  static bool takesValue(const Stmt &user, const Expr &operand) {
    const auto *call = dyn_cast<CallExpr>(&user);
    const auto *candidates = call ? dyn_cast<OverloadExpr>(call->getCallee()) : nullptr;
    if (!candidates || candidates->getNumDecls() == 0 || isa<CXXOperatorCallExpr>(call))
      return isa<ArraySubscriptExpr>(user);
    ArrayRef<const Expr *> arguments(call->getArgs(), call->getNumArgs());
    size_t position = llvm::find(arguments, &operand) - arguments.begin();
    return llvm::all_of(candidates->decls(), [&](const NamedDecl *candidate) {
      const FunctionDecl *function = candidate->getUnderlyingDecl()->getAsFunction();
      if (!function || position >= function->getNumParams())
        return false;
      QualType type = function->getParamDecl(position)->getType().getNonPackExpansionType();
      return !type->isReferenceType() ||
             (isFromLibrary(*function) && isReadOnly(type.getNonReferenceType()));
    });
  }

  /// Whether the last parent at most reads the view, and then forgets it.
  static bool isHarmless(const Expr &view, ArrayRef<Stmt *> parents) {
    const Stmt &user = *parents.back();
    if (const auto *cast = dyn_cast<CastExpr>(&user))
      return llvm::is_contained(
          {CK_LValueToRValue, CK_LValueToRValueBitCast, CK_PointerToBoolean, CK_ToVoid},
          cast->getCastKind());
    if (const auto *member = dyn_cast<MemberExpr>(&user))
      return member->getMemberDecl()->getType()->isReferenceType();
    // In a template's pattern, operands are read without a cast.
    if (view.isGLValue() && !view.isTypeDependent() && view.getType()->isScalarType() &&
        takesValue(user, view))
      return true;
    if (const auto *unary = dyn_cast<UnaryOperator>(&user))
      return unary->isArithmeticOp();
    if (const auto *binary = dyn_cast<BinaryOperator>(&user))
      return binary->isAssignmentOp() ? binary->getRHS() == &view && view.isGLValue()
                                      : !binary->isPtrMemOp() && !passesOn(user);
    if (isa<CompoundStmt>(user))
      return parents.size() < 2 || !isa<StmtExpr>(parents.drop_back().back());
    return isa<UnaryExprOrTypeTraitExpr, IfStmt, ForStmt, CXXForRangeStmt, WhileStmt, DoStmt,
               SwitchStmt, SwitchCase, LabelStmt, AttributedStmt, CapturedStmt,
               OMPExecutableDirective>(user);
  }

  void followView(Expr *view, ArrayRef<Stmt *> parents) {
    for (; !parents.empty() && !isHarmless(*view, parents); parents = parents.drop_back()) {
      auto *user = dyn_cast<Expr>(parents.back());
      // A pattern does not show whether the result is const.
      if (user && user->isTypeDependent() && isReadOnlyView(*view))
        return escape(/*isConst=*/true);
      if (!passesOn(*parents.back()) && !(judgeUse(*view, parents) && isView(*user)))
        return;
      view = user;
    }
  }

  /// Returns whether the user's result may be a view too.
  bool judgeUse(Expr &view, ArrayRef<Stmt *> parents) {
    Stmt *user = parents.back();
    auto *binary = dyn_cast<BinaryOperator>(user);
    auto *unary = dyn_cast<UnaryOperator>(user);
    if ((binary && binary->isAssignmentOp() && binary->getLHS() == &view) ||
        (unary && unary->isIncrementDecrementOp())) {
      (isAtomicTarget(view, parents) ? changes.isAtomic : changes.isPlain) = true;
      return cast<Expr>(user)->isGLValue();
    }
    if (auto *call = dyn_cast<CallExpr>(user))
      return judgeArgument(view, *call);
    if (isa<AtomicExpr>(user) && !isReadOnlyView(view))
      changes.isAtomic = true;
    else if (auto *lambda = dyn_cast<LambdaExpr>(user))
      followCapture(view, *lambda);
    else if (auto *declarations = dyn_cast<DeclStmt>(user))
      followAlias(view, *declarations, parents.front());
    else if (auto *copy = dyn_cast<CXXConstructExpr>(user);
             !copy || !copy->getConstructor()->isTrivial())
      escape(isReadOnlyView(view));
    return false;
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

  /// The body names a plain capture like the original, and is read with the rest.
  void followCapture(Expr &view, LambdaExpr &lambda) {
    for (auto [capture, value] : llvm::zip(lambda.captures(), lambda.capture_inits()))
      if (value == &view && lambda.isInitCapture(&capture))
        follow(&lambda, *cast<VarDecl>(capture.getCapturedVar()), view.isPRValue());
  }

  void followAlias(Expr &view, DeclStmt &declarations, Stmt *code) {
    for (Decl *declaration : declarations.decls())
      if (auto *alias = dyn_cast<VarDecl>(declaration); alias && alias->getInit() == &view &&
                                                        alias->hasLocalStorage() &&
                                                        !isa<DecompositionDecl>(alias))
        return follow(code, *alias, view.isPRValue());
    escape(isReadOnlyView(view));
  }

  bool judgeArgument(Expr &view, CallExpr &call) {
    const FunctionDecl *callee = call.getDirectCallee();
    if (callee && isFromLibrary(*callee) && isReadOnlyView(view) && isView(call))
      return true;
    if (isReadOnlyView(view)) {
      escape(/*isConst=*/true);
      return false;
    }
    if (callee && callee->getBuiltinID() != 0) {
      (nameHasAny(*callee, {"atom", "__sync_"}) ? changes.isAtomic : changes.isPlain) = true;
      return true;
    }
    const FunctionDecl *definition = callee ? definitionOf(*callee) : nullptr;
    ArrayRef<Expr *> arguments(call.getArgs(), call.getNumArgs());
    // An operator that is a member has its object as the first argument.
    if (definition && arguments.size() == definition->getNumParams() + 1 &&
        definition->isOverloadedOperator())
      arguments = arguments.drop_front();
    size_t position = llvm::find(arguments, &view) - arguments.begin();
    if (!definition || position == arguments.size() ||
        arguments.size() != definition->getNumParams())
      escape(/*isConst=*/false);
    else
      follow(definition->getBody(), *definition->getParamDecl(position), view.isPRValue());
    return false;
  }
};

Ordering orderingOf(const OMPExecutableDirective &directive, Among among) {
  bool isStrong = llvm::any_of(
      directive.clauses(),
      llvm::IsaPred<OMPSeqCstClause, OMPAcqRelClause, OMPAcquireClause, OMPReleaseClause>);
  if (isStrong || isa<OMPFlushDirective>(directive))
    return Ordering::Certain;
  if (among == Among::Teams)
    return isa<OMPCriticalDirective>(directive) ? Ordering::Possible : Ordering::None;
  const auto *binding = directive.getSingleClause<OMPBindClause>();
  bool isThreadsOwn =
      isa<OMPGenericLoopDirective>(directive)
          ? !binding || binding->getBindKind() == OMPC_BIND_thread
          : isa<OMPAtomicDirective, OMPSimdDirective, OMPScanDirective>(directive) ||
                isOpenMPLoopTransformationDirective(directive.getDirectiveKind());
  return isThreadsOwn ? Ordering::None : Ordering::Certain;
}

/// For a function whose body is not read.
Ordering orderingOf(const FunctionDecl *function, Among among) {
  if (function && nameHasAny(*function, {"_lock", "barrier", "fence", "sync"}))
    return among == Among::Threads && !definitionOf(*function) ? Ordering::Certain
                                                               : Ordering::Possible;
  if (!function || !isFromLibrary(*function))
    return Ordering::Possible;
  const auto *owner = dyn_cast<CXXRecordDecl>(function->getParent());
  return nameHasAny(*function, {"atom", "exchange", "fetch_", "load", "store"}) ||
                 (owner && nameHasAny(*owner, {"atomic"}))
             ? Ordering::Possible
             : Ordering::None;
}

bool mayReadOthersValue(Stmt *code, const VarDecl &variable, Among among, bool &isAssigned) {
  auto mayRead = [&](Stmt *part, bool &isAssignedThere) {
    return mayReadOthersValue(part, variable, among, isAssignedThere);
  };
  if (!code)
    return false;
  auto *binary = dyn_cast<BinaryOperator>(code);
  if (binary && binary->getOpcode() == BO_Assign && variableOf(binary->getLHS()) == &variable) {
    bool found = mayRead(binary->getRHS(), isAssigned);
    isAssigned = true;
    return found;
  }
  if (isa<DeclRefExpr>(code))
    return !isAssigned && variableOf(code) == &variable;
  if (auto *region = dyn_cast<CapturedStmt>(code))
    return mayRead(region->getCapturedStmt(), isAssigned);
  if (isa<CompoundStmt, FullExpr, ParenExpr>(code) || (binary && !binary->isLogicalOp()))
    return llvm::any_of(code->children(), [&](Stmt *child) { return mayRead(child, isAssigned); });

  // The parts of any other statement may run in any order, or not at all.
  auto *loop = dyn_cast<ForStmt>(code);
  if (loop && mayRead(loop->getInit(), isAssigned))
    return true;
  isAssigned = isAssigned && findOrdering(code, among) != Ordering::Certain;
  auto *choice = dyn_cast<IfStmt>(code);
  int assigningBranches = 0;
  for (Stmt *child : code->children()) {
    bool isAssignedHere = isAssigned;
    if (!(loop && child == loop->getInit()) && mayRead(child, isAssignedHere))
      return true;
    assigningBranches +=
        choice && isAssignedHere && (child == choice->getThen() || child == choice->getElse());
  }
  isAssigned |= assigningBranches == 2;
  return false;
}

} // namespace

Changes findChanges(Stmt *code, const VarDecl &variable) {
  if (isReadOnly(variable.getType()))
    return {};
  ChangeFinder finder;
  finder.follow(code, variable, /*isPointer=*/false);
  if (finder.escapesAsConst)
    readReachable(
        code,
        [&](Stmt &statement, ArrayRef<Stmt *>) {
          finder.changes.isUnknown |= mayDropConst(statement);
        },
        [](const FunctionDecl *) {});
  return finder.changes;
}

Ordering findOrdering(Stmt *code, Among among) {
  Ordering ordering = Ordering::None;
  readReachable(
      code,
      [&](Stmt &statement, ArrayRef<Stmt *>) {
        if (auto *directive = dyn_cast<OMPExecutableDirective>(&statement))
          ordering = std::max(ordering, orderingOf(*directive, among));
      },
      [&](const FunctionDecl *unread) {
        ordering = std::max(ordering, orderingOf(unread, among));
      });
  return ordering;
}

bool isOnlyTemporary(Stmt *code, const VarDecl &variable, Among among) {
  bool isAssigned = false;
  return !mayReadOthersValue(code, variable, among, isAssigned);
}

} // namespace offlink::workarounds::source
