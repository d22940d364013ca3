// A reduction moves objects between a GPU's threads as plain bytes, so a member that points into
// its own object goes on pointing to the old place. That is an error if the initialiser visibly
// sets such a member, and the combiner uses it.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"

#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

/// The variable or parameter through which code reaches an object. Null stands for `this`.
using Owner = std::optional<const ValueDecl *>;

/// Clang instantiates most functions only at the end of the file. Until then their template serves.
const FunctionDecl *definitionOrTemplateOf(const FunctionDecl *function) {
  if (!function || function->hasBody())
    return function ? function->getDefinition() : nullptr;
  const FunctionDecl *pattern = function->getTemplateInstantiationPattern();
  return pattern ? pattern->getDefinition() : nullptr;
}

const Expr *withoutWrapping(const Expr *value) {
  value = value->IgnoreParenCasts();
  if (const auto *byDefault = dyn_cast<CXXDefaultInitExpr>(value))
    return withoutWrapping(byDefault->getExpr());
  if (isa<ParenListExpr, InitListExpr>(value) && llvm::hasSingleElement(value->children()))
    return withoutWrapping(cast<Expr>(*value->child_begin()));
  return value;
}

Owner ownerOfPointee(const Expr *pointer);

Owner ownerOfObject(const Expr *object) {
  object = withoutWrapping(object);
  if (const auto *name = dyn_cast<DeclRefExpr>(object))
    return name->getDecl();
  if (const auto *member = dyn_cast<MemberExpr>(object);
      member && !member->getMemberDecl()->getType()->isReferenceType())
    return member->isArrow() ? ownerOfPointee(member->getBase()) : ownerOfObject(member->getBase());
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(object))
    return ownerOfPointee(element->getLHS());
  if (const auto *unary = dyn_cast<UnaryOperator>(object); unary && unary->getOpcode() == UO_Deref)
    return ownerOfPointee(unary->getSubExpr());
  return std::nullopt;
}

Owner ownerOfPointee(const Expr *pointer) {
  pointer = withoutWrapping(pointer);
  if (isa<CXXThisExpr>(pointer))
    return nullptr;
  if (isa<DeclRefExpr>(pointer) ||
      (!pointer->getType().isNull() && pointer->getType()->isArrayType()))
    return ownerOfObject(pointer);
  if (const auto *unary = dyn_cast<UnaryOperator>(pointer);
      unary && unary->getOpcode() == UO_AddrOf)
    return ownerOfObject(unary->getSubExpr());
  if (const auto *sum = dyn_cast<BinaryOperator>(pointer); sum && sum->isAdditiveOp())
    return ownerOfPointee(sum->getLHS());
  if (const auto *choice = dyn_cast<ConditionalOperator>(pointer)) {
    Owner first = ownerOfPointee(choice->getTrueExpr());
    return first ? first : ownerOfPointee(choice->getFalseExpr());
  }
  return std::nullopt;
}

/// Looks through some code and all that it calls. A member is known by the place of its
/// declaration, which it shares with its template's.
class MemberFinder {
public:
  llvm::DenseSet<SourceLocation> pointingInside, used;

  void search(const Stmt *code) {
    if (!code || !seen.insert(code).second)
      return;
    if (const auto *assignment = dyn_cast<BinaryOperator>(code);
        assignment && assignment->getOpcode() == BO_Assign)
      if (const auto *member = dyn_cast<MemberExpr>(assignment->getLHS()->IgnoreParens())) {
        noteValue(*member->getMemberDecl(), ownerOfObject(member), assignment->getRHS());
        seen.insert(member);
        search(member->getBase());
      }
    if (const auto *member = dyn_cast<MemberExpr>(code))
      used.insert(member->getMemberDecl()->getLocation());
    else if (const auto *call = dyn_cast<CallExpr>(code))
      searchFunction(call->getDirectCallee());
    else if (const auto *construction = dyn_cast<CXXConstructExpr>(code))
      searchFunction(construction->getConstructor());
    else if (const auto *byDefault = dyn_cast<CXXDefaultInitExpr>(code))
      noteValue(*byDefault->getField(), nullptr, byDefault);
    for (const Stmt *child : code->children())
      search(child);
  }

  /// For `omp_priv = {...}`.
  void searchList(const Expr *value, const VarDecl *variable) {
    const auto *list = dyn_cast<InitListExpr>(value->IgnoreImplicit());
    const RecordDecl *record = list ? list->getType()->getAsRecordDecl() : nullptr;
    if (!record)
      return;
    // The values of base classes come first.
    SmallVector<const FieldDecl *> fields(record->fields());
    for (auto [field, part] : llvm::zip(llvm::reverse(fields), llvm::reverse(list->inits()))) {
      noteValue(*field, variable, part);
      searchList(part, variable);
    }
  }

private:
  llvm::DenseSet<const void *> seen;

  void noteValue(const ValueDecl &member, Owner owner, const Expr *value) {
    QualType type = member.getType();
    if (owner && ((type->isPointerType() && ownerOfPointee(value) == owner) ||
                  (type->isReferenceType() && ownerOfObject(value) == owner)))
      pointingInside.insert(member.getLocation());
  }

  void searchFunction(const FunctionDecl *callee) {
    const FunctionDecl *function = definitionOrTemplateOf(callee);
    if (!function || !seen.insert(function).second)
      return;
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
      for (const CXXCtorInitializer *initializer : constructor->inits()) {
        if (const FieldDecl *field = initializer->getAnyMember())
          noteValue(*field, nullptr, initializer->getInit());
        search(initializer->getInit());
      }
    search(function->getBody());
  }
};

/// The first member, at any depth, that `isSought` accepts.
const FieldDecl *findMember(QualType type, llvm::function_ref<bool(SourceLocation)> isSought) {
  const RecordDecl *record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (!record)
    return nullptr;
  for (const FieldDecl *field : record->fields())
    if (const FieldDecl *found =
            isSought(field->getLocation()) ? field : findMember(field->getType(), isSought))
      return found;
  if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
    for (const CXXBaseSpecifier &base : derived->bases())
      if (const FieldDecl *found = findMember(base.getType(), isSought))
        return found;
  return nullptr;
}

/// Null for an operator.
const OMPDeclareReductionDecl *declarationOfCombiner(const Expr *combiner) {
  const auto *call = dyn_cast<CallExpr>(combiner);
  const auto *callee = call ? dyn_cast<OpaqueValueExpr>(call->getCallee()) : nullptr;
  const auto *name =
      callee ? dyn_cast<DeclRefExpr>(callee->getSourceExpr()->IgnoreImpCasts()) : nullptr;
  return name ? dyn_cast<OMPDeclareReductionDecl>(name->getDecl()) : nullptr;
}

} // namespace

Outcome refuseReducedSelfPointers(Site &site) {
  for (OMPReductionClause *clause : findReductionsAmongThreads(site))
    for (auto [copy, combiner] : llvm::zip(clause->privates(), clause->reduction_ops())) {
      MemberFinder start, combination;
      const OMPDeclareReductionDecl *declared = declarationOfCombiner(combiner);
      start.search(variableOf(copy)->getInit());
      if (const Expr *initializer = declared ? declared->getInitializer() : nullptr) {
        start.search(initializer);
        start.searchList(initializer, variableOf(declared->getInitPriv()));
      }
      combination.search(declared ? declared->getCombiner() : combiner);
      if (const FieldDecl *member = findMember(copy->getType(), [&](SourceLocation each) {
            return start.pointingInside.contains(each) && combination.used.contains(each);
          }))
        return {Outcome::CannotBeApplied, "",
                "a reduction on a GPU moves objects as plain bytes, but its combiner uses '" +
                    member->getNameAsString() +
                    "', which points into its own object; use the member that it points to"};
    }
  return {};
}

} // namespace offlink::workarounds::source
