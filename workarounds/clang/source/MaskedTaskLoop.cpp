// Clang accepts the four combinations of `masked` and `taskloop`, but generates nothing for them.
// Without a filter they mean the same as those with `master`.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

/// Each pair of directives has the same regions and the same expressions for its loops.
template <class Master> Stmt *recreateAs(const Site &site, OMPLoopDirective &masked) {
  auto create = [&](auto... hasCancel) {
    return Master::Create(site.context, masked.getBeginLoc(), masked.getEndLoc(),
                          masked.getLoopsNumber(), masked.clauses(), masked.getAssociatedStmt(),
                          helpersOf(masked), hasCancel...);
  };
  Master *master = nullptr;
  // Device runtimes never cancel.
  if constexpr (requires { master->hasCancel(); })
    master = create(false);
  else
    master = create();
  llvm::copy(partsOf(masked).getChildren(), partsOf(*master).getChildren().begin());
  return master;
}

} // namespace

Outcome turnMaskedTaskLoopIntoMaster(Site &site) {
  if (!isa<OMPMaskedTaskLoopDirective, OMPMaskedTaskLoopSimdDirective,
           OMPParallelMaskedTaskLoopDirective, OMPParallelMaskedTaskLoopSimdDirective>(
          site.statement))
    return {};
  auto &loop = cast<OMPLoopDirective>(*site.statement);
  if (const auto *filter = loop.getSingleClause<OMPFilterClause>();
      filter && !isConstant(site.context, filter->getThreadID(), 0))
    return {
        Outcome::CannotBeApplied, "",
        "this clang generates no code for 'masked taskloop'; write 'masked' with its filter and "
        "'taskloop' as separate directives"};
  bool isSimd = isOpenMPSimdDirective(loop.getDirectiveKind());
  if (isOpenMPParallelDirective(loop.getDirectiveKind()))
    site.statement = isSimd ? recreateAs<OMPParallelMasterTaskLoopSimdDirective>(site, loop)
                            : recreateAs<OMPParallelMasterTaskLoopDirective>(site, loop);
  else
    site.statement = isSimd ? recreateAs<OMPMasterTaskLoopSimdDirective>(site, loop)
                            : recreateAs<OMPMasterTaskLoopDirective>(site, loop);
  return {Outcome::Applied};
}

} // namespace offlink::workarounds::source
