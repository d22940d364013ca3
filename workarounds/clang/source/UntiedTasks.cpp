// Clang cuts an untied task into parts, and on a GPU loses its local variables between them, or
// crashes. A task need never move to another thread, so it becomes a tied one.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"

using namespace clang;

namespace offlink::workarounds::source {

Outcome tieTasks(Site &site) {
  if (!site.directive() || !site.directive()->hasClausesOfKind<OMPUntiedClause>())
    return {};
  removeClauses(site, *site.directive(), {llvm::omp::OMPC_untied});
  return {Outcome::Applied};
}

} // namespace offlink::workarounds::source
