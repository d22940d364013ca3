// For a reduction, clang 23 fuses the two loops of `distribute parallel for`. No team then learns
// that it had the last iteration, and none copies its `lastprivate` variables out. A loop that
// names a schedule is not fused.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"

using namespace clang;

namespace offlink::workarounds::source {

Outcome keepLoopsApartForLastPrivate(Site &site) {
  OMPExecutableDirective *loop = site.directive();
  if (!loop || !isOpenMPLoopBoundSharingDirective(loop->getDirectiveKind()) ||
      !loop->hasClausesOfKind<OMPReductionClause>() ||
      loop->hasClausesOfKind<OMPScheduleClause>() ||
      !(loop->hasClausesOfKind<OMPLastprivateClause>() ||
        isOpenMPSimdDirective(loop->getDirectiveKind())))
    return {};
  ASTContext &context = site.context;
  Expr *one = IntegerLiteral::Create(context, llvm::APInt(context.getIntWidth(context.IntTy), 1),
                                     context.IntTy, {});
  addClause(site, *loop,
            new (context) OMPScheduleClause({}, {}, {}, {}, {}, OMPC_SCHEDULE_static, one, nullptr,
                                            OMPC_SCHEDULE_MODIFIER_unknown, {},
                                            OMPC_SCHEDULE_MODIFIER_unknown, {}));
  return {Outcome::Applied};
}

} // namespace offlink::workarounds::source
