// A clause that names a member declares a stand-in for it, which the construct's body then uses.
// For the reduction of a section, clang forgets the stand-in within nested constructs. In
// `parallel reduction(+ : bins[0 : 8])`, the threads of an inner `for` all update `this->bins`.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"

#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

/// Null unless the expression is a member of `*this`.
const ValueDecl *ownMemberOf(const Stmt *expression) {
  const auto *member = dyn_cast_or_null<MemberExpr>(expression);
  return member && isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts())
             ? member->getMemberDecl()
             : nullptr;
}

SmallVector<VarDecl *> standInsOfSections(const OMPExecutableDirective &directive) {
  SmallVector<VarDecl *> standIns;
  for (const auto *clause : directive.getClausesOfKind<OMPReductionClause>())
    for (const Stmt *item : clause->children()) {
      const Stmt *base = item;
      while (isa<ArraySectionExpr, ArraySubscriptExpr>(base))
        base = cast<Expr>(*base->child_begin())->IgnoreParenImpCasts();
      if (auto *standIn = dyn_cast_or_null<OMPCapturedExprDecl>(variableOf(base));
          standIn && base != item && ownMemberOf(standIn->getInit()))
        standIns.push_back(standIn);
    }
  return standIns;
}

bool startsOwnFunction(const Stmt *statement) {
  const auto *directive = dyn_cast<OMPExecutableDirective>(statement);
  return isa<LambdaExpr>(statement) || (directive && isOutlined(*directive));
}

Outcome useStandIn(const Site &site, VarDecl &standIn) {
  const ValueDecl *member = ownMemberOf(standIn.getInit());
  Outcome outcome;
  Stmt *body = site.directive()->getInnermostCapturedStmt();
  walk(body, [&](Stmt *&use, ArrayRef<Stmt *> parents) {
    if (ownMemberOf(use) != member)
      return;
    if (llvm::any_of(parents, startsOwnFunction)) {
      outcome |= {Outcome::CannotBeApplied, "",
                  ("clang gives a nested region or lambda the original of the reduced member '" +
                   standIn.getName() + "'; reduce through a local pointer instead")
                      .str()};
      return;
    }
    use = DeclRefExpr::Create(site.context, {}, {}, &standIn,
                              /*RefersToEnclosingVariableOrCapture=*/true, use->getBeginLoc(),
                              cast<Expr>(use)->getType(), VK_LValue);
    outcome |= {Outcome::Applied};
  });
  return outcome;
}

} // namespace

Outcome useCopiesOfReducedMembers(Site &site) {
  Outcome outcome;
  if (site.directive())
    for (VarDecl *standIn : standInsOfSections(*site.directive()))
      outcome |= useStandIn(site, *standIn);
  return outcome;
}

} // namespace offlink::workarounds::source
