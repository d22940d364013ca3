// Under a static schedule, clang's code goes from one chunk to the next without calling the
// runtime. That leaves the runtime no place where the lanes of a wave could take turns, so it gives
// all of a doacross loop to one thread. An `ordered` loop asks for each chunk, and meets every
// dependence.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"

using namespace clang;

namespace offlink::workarounds::source {

Outcome orderStaticDoacross(Site &site) {
  OMPExecutableDirective *loop = site.directive();
  const auto *ordered = loop ? loop->getSingleClause<OMPOrderedClause>() : nullptr;
  const auto *schedule = loop ? loop->getSingleClause<OMPScheduleClause>() : nullptr;
  if (!ordered || !ordered->getNumForLoops() || !schedule ||
      schedule->getScheduleKind() != OMPC_SCHEDULE_static)
    return {};
  addOrderedClause(site, *loop);
  return {Outcome::Applied};
}

} // namespace offlink::workarounds::source
