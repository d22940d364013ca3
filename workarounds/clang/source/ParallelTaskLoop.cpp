// In `parallel master taskloop` and its relatives, a variable without a clause is shared, as the
// `parallel` makes it so. Clang asks the surrounding code instead, and gives each task a copy.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Effects.h"
#include "workarounds/clang/source/Repairs.h"

using namespace clang;
using namespace llvm::omp;

namespace offlink::workarounds::source {
namespace {

CapturedStmt *withCapture(const Site &site, CapturedStmt &region, Expr *object) {
  auto *record = const_cast<RecordDecl *>(region.getCapturedRecordDecl());
  auto *field = FieldDecl::Create(site.context, record, site.location(), site.location(), nullptr,
                                  site.context.getLValueReferenceType(object->getType()), nullptr,
                                  nullptr, /*Mutable=*/false, ICIS_NoInit);
  field->setImplicit();
  field->setAccess(AS_private);
  record->addDecl(field);
  SmallVector<CapturedStmt::Capture> captures(region.captures());
  SmallVector<Expr *> objects(region.capture_inits());
  captures.emplace_back(site.location(), CapturedStmt::VCK_ByRef, variableOf(object));
  objects.push_back(object);
  return CapturedStmt::Create(site.context, region.getCapturedStmt(), CR_OpenMP, captures, objects,
                              region.getCapturedDecl(), record);
}

} // namespace

Outcome shareVariablesWithTaskLoop(Site &site) {
  OMPExecutableDirective *loop = site.directive();
  if (!loop || !isOpenMPTaskLoopDirective(loop->getDirectiveKind()) ||
      !isOpenMPParallelDirective(loop->getDirectiveKind()) || isPrivateByDefault(*loop))
    return {};
  SmallVector<Expr *> items;
  for (OMPClause *clause : loop->clauses())
    if (isa<OMPFirstprivateClause>(clause) && clause->isImplicit())
      for (Stmt *item : clause->children())
        if (VarDecl *variable = variableOf(item); variable && !counts(*loop, *variable) &&
                                                  findChanges(loop->getRawStmt(), *variable).any())
          items.push_back(cast<Expr>(item));
  for (Expr *item : items) {
    unprivatize(site, *loop, *variableOf(item));
    SmallVector<CapturedStmt *> regions = regionsOf(*loop);
    if (!captureByReference(site, *regions.back(), *variableOf(item)))
      setBody(*regions.front(), withCapture(site, *regions.back(), item));
  }
  return Outcome::appliedIf(!items.empty());
}

} // namespace offlink::workarounds::source
