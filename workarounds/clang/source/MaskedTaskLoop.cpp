// Clang accepts the four combinations of `masked` and `taskloop`, but generates nothing for them.
// Without a filter they mean the same as those with `master`.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"
#include "workarounds/clang/source/TaskLoops.h"

using namespace clang;

namespace offlink::workarounds::source {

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
