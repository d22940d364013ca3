// For a `scan` in a worksharing loop, clang collects the iterations' values in an array on the
// stack, of which each thread of a GPU has its own. Its code for a scan in a `simd` loop needs no
// array. So the loop becomes a `simd` loop, which one thread runs.

#include "workarounds/clang/source/Builder.h"
#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"

#include "clang/Sema/Sema.h"

using namespace clang;
using namespace llvm::omp;

namespace offlink::workarounds::source {
namespace {

bool isScan(const OMPReductionClause *clause) {
  return clause->getModifier() == OMPC_REDUCTION_inscan;
}

/// The region has captured the arrays, and their length, which is a placeholder.
void dropArrays(const Site &site, OMPLoopDirective &loop) {
  llvm::SmallPtrSet<const VarDecl *, 4> arrays;
  for (const auto *clause : loop.getClausesOfKind<OMPReductionClause>())
    for (const Expr *array : clause->copy_array_temps())
      arrays.insert(variableOf(array));
  CapturedStmt &region = *loop.getInnermostCapturedStmt();
  auto *record = const_cast<RecordDecl *>(region.getCapturedRecordDecl());
  SmallVector<FieldDecl *> fields(record->fields());
  SmallVector<CapturedStmt::Capture> captures;
  SmallVector<Expr *> objects;
  for (auto [capture, field, object] : llvm::zip(region.captures(), fields, region.capture_inits()))
    if (field->hasCapturedVLAType()
            ? isa<OpaqueValueExpr>(field->getCapturedVLAType()->getSizeExpr())
            : capture.capturesVariable() && arrays.contains(capture.getCapturedVar())) {
      record->removeDecl(field);
    } else {
      captures.push_back(capture);
      objects.push_back(object);
    }
  partsOf(loop).setAssociatedStmt(CapturedStmt::Create(site.context, region.getCapturedStmt(),
                                                       CR_OpenMP, captures, objects,
                                                       region.getCapturedDecl(), record));
}

/// An exclusive scan needs one temporary for each item, in the place of the array.
void shrinkTemporaries(const Site &site, OMPLoopDirective &loop) {
  Builder build{site};
  for (OMPClause *clause : loop.clauses())
    if (auto *scan = dyn_cast<OMPReductionClause>(clause); scan && isScan(scan))
      for (auto [copy, temporary] : llvm::zip(scan->privates(), scan->copy_array_temps())) {
        VarDecl *variable = build.variable(variableOf(copy)->getType());
        temporary = build.name(variable);
        if (site.context.getBaseElementType(variable->getType())->isRecordType())
          site.sema.ActOnUninitializedDecl(variable);
      }
}

SmallVector<OMPClause *> takeClauses(const Site &site, OMPLoopDirective &loop,
                                     ArrayRef<OpenMPClauseKind> kinds) {
  SmallVector<OMPClause *> taken;
  llvm::copy_if(loop.clauses(), std::back_inserter(taken), [&](OMPClause *clause) {
    return llvm::is_contained(kinds, clause->getClauseKind());
  });
  removeClauses(site, loop, kinds);
  // A clause declares stand-ins for the members that it names, and the loop's region captures them.
  for (OMPClause *clause : taken)
    if (OMPClauseWithPreInit *owner = OMPClauseWithPreInit::get(clause))
      if (auto *standIns = cast_or_null<DeclStmt>(owner->getPreInitStmt())) {
        addClause(site, loop,
                  OMPFirstprivateClause::Create(site.context, {}, {}, {}, {}, {}, {},
                                                new (site.context)
                                                    DeclStmt(standIns->getDeclGroup(), {}, {})));
        standIns->setDeclGroup({});
      }
  return taken;
}

/// Some releases also ask which directive this one stands for.
OMPSimdDirective *createSimd(const auto &...arguments) {
  if constexpr (requires { OMPSimdDirective::Create(arguments...); })
    return OMPSimdDirective::Create(arguments...);
  else
    return OMPSimdDirective::Create(arguments..., OMPD_unknown);
}

OMPSimdDirective *makeSimdLoop(const Site &site, OMPLoopDirective &loop) {
  Builder build{site};
  OMPLoopDirective::HelperExprs helpers = helpersOf(loop);
  Expr *iteration = helpers.IterationVarRef;
  helpers.Init = build.binary(iteration, BO_Assign, build.number(0));
  helpers.Cond = build.binary(iteration, BO_LT, loop.getNumIterations());
  SmallVector<OMPClause *> clauses =
      takeClauses(site, loop, {OMPC_reduction, OMPC_lastprivate, OMPC_linear, OMPC_collapse});
  CapturedStmt &region = *loop.getInnermostCapturedStmt();
  return createSimd(site.context, loop.getBeginLoc(), loop.getEndLoc(), loop.getLoopsNumber(),
                    clauses, build.region(region, region.getCapturedStmt()), helpers);
}

} // namespace

Outcome runScanInOrder(Site &site) {
  auto *loop = dyn_cast<OMPLoopDirective>(site.statement);
  if (!loop || !isOpenMPWorksharingDirective(loop->getDirectiveKind()) ||
      llvm::none_of(loop->getClausesOfKind<OMPReductionClause>(), isScan))
    return {};
  dropArrays(site, *loop);
  CapturedStmt &region = *loop->getInnermostCapturedStmt();
  // One thread's copy that goes in and comes out is as good as the original.
  for (const Expr *item : region.capture_inits())
    if (VarDecl *variable = variableOf(item); variable &&
                                              lists(*loop, *variable, {OMPC_firstprivate}) &&
                                              lists(*loop, *variable, {OMPC_lastprivate}))
      unprivatize(site, *loop, *variable);
  shrinkTemporaries(site, *loop);
  OMPSimdDirective *simd = makeSimdLoop(site, *loop);
  forbidVectors(site, *simd);

  SourceLocation begin = loop->getBeginLoc(), end = loop->getEndLoc();
  if (isOpenMPParallelDirective(loop->getDirectiveKind())) {
    setBody(region, OMPMasterDirective::Create(site.context, begin, end, simd));
    site.statement = OMPParallelDirective::Create(site.context, begin, end, loop->clauses(),
                                                  &region, nullptr, /*HasCancel=*/false);
  } else {
    setBody(region, simd);
    site.statement = OMPSingleDirective::Create(site.context, begin, end, loop->clauses(), &region);
  }
  return {Outcome::Applied};
}

// The host's own code adds a whole array to an element, if the array's size is a constant.
Outcome runArrayScanInOrder(Site &site) {
  auto scansArray = [](const OMPReductionClause *clause) {
    return isScan(clause) && llvm::any_of(clause->privates(), [](const Expr *copy) {
             return copy->getType()->isConstantArrayType();
           });
  };
  if (!site.directive() ||
      llvm::none_of(site.directive()->getClausesOfKind<OMPReductionClause>(), scansArray))
    return {};
  return runScanInOrder(site);
}

} // namespace offlink::workarounds::source
