// A region gets a `firstprivate` reference to a scalar as a value. If its address is then taken,
// clang globalizes it, but fills the new place with the address instead of the value. Clang does so
// only for a capture that carries its clause's kind, so that mark goes. The copy then stays on the
// stack, and SharedObjects.cpp moves it if other threads need it.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace offlink::workarounds::source {

Outcome keepCopiedReferencesOnStack(Site &site) {
  OMPExecutableDirective *directive = site.directive();
  if (!directive || !directive->hasAssociatedStmt())
    return {};
  bool changed = false;
  for (CapturedStmt *region : regionsOf(*directive))
    for (auto [capture, field] :
         llvm::zip(region->captures(), region->getCapturedRecordDecl()->fields()))
      if (capture.capturesVariableByCopy() &&
          capture.getCapturedVar()->getType()->isReferenceType()) {
        field->dropAttr<OMPCaptureKindAttr>();
        changed = true;
      }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds::source
