// Where a reference or a member is private to a target region or a team, clang globalizes the copy
// of its object with the size of a pointer. The copy gets a note of its true size.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"
#include "workarounds/clang/source/Variables.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace offlink::workarounds::source {

Outcome notePrivateReferences(Site &site) {
  if (!site.directive())
    return {};
  bool changed = false;
  for (VarDecl *copy : findLocalVariables(site)) {
    const auto *original = copy->getAttr<OMPReferencedVarAttr>();
    CharUnits bytes = site.context.getTypeSizeInChars(copy->getType());
    if (original && variableOf(original->getRef())->getType()->isReferenceType() &&
        bytes > site.context.getTypeSizeInChars(site.context.VoidPtrTy)) {
      addNote(*copy, bytesNote, bytes);
      changed = true;
    }
  }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds::source
