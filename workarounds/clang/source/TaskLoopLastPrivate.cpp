// After a `simd` loop, clang leaves the counter's last value to the code for `simd`, which a task
// loop does not have. And it makes a member's stand-in only after the tasks have taken its address.

#include "workarounds/clang/source/Repairs.h"
#include "workarounds/clang/source/TaskLoops.h"

#include "clang/AST/DeclOpenMP.h"

using namespace clang;
using namespace llvm::omp;

namespace offlink::workarounds::source {
namespace {

Stmt *withoutSimd(const Site &site, OMPLoopDirective &loop) {
  switch (loop.getDirectiveKind()) {
  case OMPD_taskloop_simd:
    return recreateAs<OMPTaskLoopDirective>(site, loop);
  case OMPD_master_taskloop_simd:
    return recreateAs<OMPMasterTaskLoopDirective>(site, loop);
  case OMPD_masked_taskloop_simd:
    return recreateAs<OMPMaskedTaskLoopDirective>(site, loop);
  case OMPD_parallel_master_taskloop_simd:
    return recreateAs<OMPParallelMasterTaskLoopDirective>(site, loop);
  case OMPD_parallel_masked_taskloop_simd:
    return recreateAs<OMPParallelMaskedTaskLoopDirective>(site, loop);
  default:
    return &loop;
  }
}

} // namespace

Outcome keepTaskLoopsLastValues(Site &site) {
  auto *loop = dyn_cast<OMPLoopDirective>(site.statement);
  if (!loop || !isOpenMPTaskLoopDirective(loop->getDirectiveKind()))
    return {};
  bool listsCounter = false;
  for (const auto *clause : loop->getClausesOfKind<OMPLastprivateClause>())
    for (const Stmt *item : clause->children()) {
      const VarDecl *variable = variableOf(item);
      if (!variable)
        continue;
      if (isa<OMPCapturedExprDecl>(variable) &&
          !isOpenMPParallelDirective(loop->getDirectiveKind()))
        return {Outcome::CannotBeApplied, "",
                ("clang cannot copy the member '" + variable->getName() +
                 "' out of a 'taskloop'; make a local variable 'lastprivate', and assign that")
                    .str()};
      listsCounter |= counts(*loop, *variable);
    }
  if (listsCounter)
    site.statement = withoutSimd(site, *loop);
  return Outcome::appliedIf(site.statement != loop);
}

} // namespace offlink::workarounds::source
