#include "workarounds/clang/source/Directives.h"

#include "workarounds/clang/source/Builder.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

/// Only a directive may reach another's parts, or allocate new ones.
struct DirectiveAccess : OMPExecutableDirective {
  DirectiveAccess() : OMPExecutableDirective(NoStmtClass, llvm::omp::OMPD_unknown, {}, {}) {}

  static OMPChildren *&parts(OMPExecutableDirective &directive) {
    return directive.*&DirectiveAccess::Data;
  }

  static void setClauses(const ASTContext &context, OMPExecutableDirective &directive,
                         ArrayRef<OMPClause *> clauses) {
    OMPChildren *old = parts(directive);
    OMPChildren *fresh = createDirective<DirectiveAccess>(
                             context, clauses, old->getAssociatedStmt(), old->getNumChildren())
                             ->Data;
    llvm::copy(old->getChildren(), fresh->getChildren().begin());
    parts(directive) = fresh;
  }
};

/// Those of a clause's `expressions` that belong to other items than the variable.
template <class Range>
SmallVector<Expr *> forOtherItems(OMPClause &clause, Range expressions, const VarDecl &variable) {
  SmallVector<Expr *> kept;
  for (auto [item, expression] : llvm::zip(clause.children(), expressions))
    if (variableOf(item) != &variable)
      kept.push_back(expression);
  return kept;
}

OMPClause *withoutItem(const ASTContext &context, OMPClause &clause, const VarDecl &variable) {
  auto others = [&](auto expressions) { return forOtherItems(clause, expressions, variable); };
  if (auto *first = dyn_cast<OMPFirstprivateClause>(&clause))
    return OMPFirstprivateClause::Create(
        context, first->getBeginLoc(), first->getLParenLoc(), first->getEndLoc(),
        others(llvm::make_range(first->varlist_begin(), first->varlist_end())),
        others(first->private_copies()), others(first->inits()), first->getPreInitStmt());
  auto *last = dyn_cast<OMPLastprivateClause>(&clause);
  if (!last)
    return &clause;
  OMPLastprivateClause *rest = OMPLastprivateClause::Create(
      context, last->getBeginLoc(), last->getLParenLoc(), last->getEndLoc(),
      others(llvm::make_range(last->varlist_begin(), last->varlist_end())),
      others(last->source_exprs()), others(last->destination_exprs()),
      others(last->assignment_ops()), OMPC_LASTPRIVATE_unknown, {}, {}, last->getPreInitStmt(),
      last->getPostUpdateExpr());
  rest->setPrivateCopies(others(last->private_copies()));
  return rest;
}

} // namespace

VarDecl *variableOf(const Stmt *item) {
  const auto *expression = dyn_cast_or_null<Expr>(item);
  const auto *name =
      expression ? dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts()) : nullptr;
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable ? const_cast<VarDecl *>(variable)->getCanonicalDecl() : nullptr;
}

bool lists(const OMPExecutableDirective &directive, const VarDecl &variable,
           ArrayRef<OpenMPClauseKind> kinds) {
  return llvm::any_of(directive.clauses(), [&](const OMPClause *clause) {
    return llvm::is_contained(kinds, clause->getClauseKind()) &&
           llvm::is_contained(llvm::map_range(clause->children(), variableOf), &variable);
  });
}

bool counts(const OMPExecutableDirective &directive, const VarDecl &variable) {
  const auto *loop = dyn_cast<OMPLoopDirective>(&directive);
  return loop && llvm::is_contained(llvm::map_range(loop->counters(), variableOf), &variable);
}

bool isPrivateIn(const OMPExecutableDirective &directive, const VarDecl &variable) {
  using namespace llvm::omp;
  return counts(directive, variable) ||
         lists(directive, variable,
               {OMPC_private, OMPC_firstprivate, OMPC_lastprivate, OMPC_linear, OMPC_reduction});
}

bool isOutlined(const OMPExecutableDirective &directive) {
  OpenMPDirectiveKind kind = directive.getDirectiveKind();
  return isOpenMPParallelDirective(kind) || isOpenMPTeamsDirective(kind) ||
         isOpenMPTargetExecutionDirective(kind) || isOpenMPTaskingDirective(kind);
}

bool isPrivateByDefault(const OMPExecutableDirective &directive) {
  const auto *clause = directive.getSingleClause<OMPDefaultClause>();
  return clause &&
         llvm::is_contained({llvm::omp::OMP_DEFAULT_firstprivate, llvm::omp::OMP_DEFAULT_private},
                            clause->getDefaultKind());
}

bool isConstant(const ASTContext &context, const Stmt *argument, int value) {
  Expr::EvalResult result;
  return cast<Expr>(argument)->EvaluateAsInt(result, context) && result.Val.getInt() == value;
}

SmallVector<VarDecl *> privateCopiesOf(OMPExecutableDirective &directive) {
  SmallVector<VarDecl *> copies;
  auto add = [&](auto names) {
    for (const Expr *name : names)
      if (VarDecl *copy = variableOf(name))
        copies.push_back(copy);
  };
  for (OMPClause *clause : directive.clauses())
    if (auto *plain = dyn_cast<OMPPrivateClause>(clause))
      add(plain->private_copies());
    else if (auto *first = dyn_cast<OMPFirstprivateClause>(clause))
      add(first->private_copies());
    else if (auto *last = dyn_cast<OMPLastprivateClause>(clause))
      add(last->private_copies());
    else if (auto *linear = dyn_cast<OMPLinearClause>(clause))
      add(linear->privates());
    else if (auto *reduction = dyn_cast<OMPReductionClause>(clause))
      add(reduction->privates());
    else if (auto *forTasks = dyn_cast<OMPTaskReductionClause>(clause))
      add(forTasks->privates());
    else if (auto *inTask = dyn_cast<OMPInReductionClause>(clause))
      add(inTask->privates());
  return copies;
}

SmallVector<OMPReductionClause *> findReductionsAmongThreads(const Site &site) {
  using namespace llvm::omp;
  SmallVector<OMPReductionClause *> reductions;
  OMPExecutableDirective *directive = site.directive();
  if (!directive)
    return reductions;
  OpenMPDirectiveKind kind = directive->getDirectiveKind();
  const auto *binding = directive->getSingleClause<OMPBindClause>();
  if (isOpenMPTaskLoopDirective(kind) ||
      llvm::is_contained({OMPD_simd, OMPD_distribute_simd, OMPD_target_simd}, kind) ||
      (kind == OMPD_loop && (!binding || binding->getBindKind() != OMPC_BIND_parallel)))
    return reductions;
  for (OMPClause *each : directive->clauses())
    if (auto *clause = dyn_cast<OMPReductionClause>(each);
        clause && clause->getModifier() != OMPC_REDUCTION_inscan)
      reductions.push_back(clause);
  return reductions;
}

SmallVector<CapturedStmt *> regionsOf(OMPExecutableDirective &directive) {
  SmallVector<CapturedStmt *> regions;
  for (auto *region = dyn_cast<CapturedStmt>(directive.getAssociatedStmt()); region;
       region = dyn_cast<CapturedStmt>(region->getCapturedStmt()))
    regions.push_back(region);
  return regions;
}

CapturedStmt &kernelOf(OMPExecutableDirective &target) {
  return const_cast<CapturedStmt &>(*target.getCapturedStmt(llvm::omp::OMPD_target));
}

void setBody(CapturedStmt &region, Stmt *body) {
  // The body is stored behind the captured expressions, and again in the declaration.
  *reinterpret_cast<Stmt **>(region.capture_init_end()) = body;
  region.getCapturedDecl()->setBody(body);
  if (region.getCapturedStmt() != body)
    llvm::report_fatal_error("offlink does not know how this clang stores a region");
}

bool capturesByCopy(const CapturedStmt &region, const VarDecl &variable) {
  return llvm::any_of(region.captures(), [&](const CapturedStmt::Capture &capture) {
    return capture.capturesVariableByCopy() && capture.getCapturedVar() == &variable;
  });
}

Expr **captureByReference(const Site &site, CapturedStmt &region, const VarDecl &variable) {
  for (auto [capture, field, object] : llvm::zip(
           region.captures(), region.getCapturedRecordDecl()->fields(), region.capture_inits())) {
    if ((!capture.capturesVariable() && !capture.capturesVariableByCopy()) ||
        capture.getCapturedVar() != &variable)
      continue;
    capture = {capture.getLocation(), CapturedStmt::VCK_ByRef, capture.getCapturedVar()};
    field->setType(site.context.getLValueReferenceType(field->getType().getNonReferenceType()));
    // With -g, clang takes a mapped variable to be in global memory.
    field->dropAttr<OMPCaptureKindAttr>();
    return &object;
  }
  return nullptr;
}

OMPChildren &partsOf(OMPExecutableDirective &directive) {
  return *DirectiveAccess::parts(directive);
}

void setClauses(const Site &site, OMPExecutableDirective &directive,
                ArrayRef<OMPClause *> clauses) {
  DirectiveAccess::setClauses(site.context, directive, clauses);
}

void addClause(const Site &site, OMPExecutableDirective &directive, OMPClause *clause) {
  SmallVector<OMPClause *> clauses(directive.clauses());
  clauses.insert(clauses.begin(), clause);
  DirectiveAccess::setClauses(site.context, directive, clauses);
}

void removeClauses(const Site &site, OMPExecutableDirective &directive,
                   ArrayRef<OpenMPClauseKind> kinds) {
  SmallVector<OMPClause *> clauses(directive.clauses());
  llvm::erase_if(clauses,
                 [&](OMPClause *each) { return llvm::is_contained(kinds, each->getClauseKind()); });
  DirectiveAccess::setClauses(site.context, directive, clauses);
}

void addOrderedClause(const Site &site, OMPExecutableDirective &directive) {
  SourceLocation here = site.location();
  addClause(site, directive, OMPOrderedClause::Create(site.context, nullptr, 0, here, here, here));
}

void forbidVectors(const Site &site, OMPExecutableDirective &directive) {
  SourceLocation here = site.location();
  addClause(site, directive,
            new (site.context) OMPIfClause(llvm::omp::OMPD_simd, Builder{site}.number(0), nullptr,
                                           llvm::omp::OMPD_unknown, here, here, here, here, here));
}

void unprivatize(const Site &site, OMPExecutableDirective &directive, const VarDecl &variable) {
  for (OMPClause *&clause : partsOf(directive).getClauses())
    if (llvm::is_contained(llvm::map_range(clause->children(), variableOf), &variable))
      clause = withoutItem(site.context, *clause, variable);
}

OMPLoopDirective::HelperExprs helpersOf(OMPLoopDirective &loop) {
  OMPLoopDirective::HelperExprs helpers;
  helpers.clear(loop.getLoopsNumber());
  helpers.IterationVarRef = loop.getIterationVariable();
  helpers.LastIteration = loop.getLastIteration();
  helpers.CalcLastIteration = loop.getCalcLastIteration();
  helpers.PreCond = loop.getPreCond();
  helpers.Cond = loop.getCond();
  helpers.Init = loop.getInit();
  helpers.Inc = loop.getInc();
  helpers.PreInits = loop.getPreInits();
  llvm::copy(loop.counters(), helpers.Counters.begin());
  llvm::copy(loop.private_counters(), helpers.PrivateCounters.begin());
  llvm::copy(loop.inits(), helpers.Inits.begin());
  llvm::copy(loop.updates(), helpers.Updates.begin());
  llvm::copy(loop.finals(), helpers.Finals.begin());
  llvm::copy(loop.dependent_counters(), helpers.DependentCounters.begin());
  llvm::copy(loop.dependent_inits(), helpers.DependentInits.begin());
  llvm::copy(loop.finals_conditions(), helpers.FinalsConditions.begin());
  return helpers;
}

void hideFromSpmdChoice(const Site &site, OMPExecutableDirective &directive) {
  CapturedStmt &region = *directive.getInnermostCapturedStmt();
  Builder build{site};
  setBody(region, build.onlyIf(build.number(1), region.getCapturedStmt()));
}

} // namespace offlink::workarounds::source
