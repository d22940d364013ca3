// A mapper is given an address and a size, and takes them for an array of its own type. Clang also
// gives it objects of derived classes, and sections with gaps.

#include "workarounds/clang/source/Repairs.h"
#include "workarounds/clang/source/Sections.h"

#include "clang/AST/DeclOpenMP.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

QualType elementTypeOf(const ASTContext &context, Expr *item) {
  QualType type = item->getType();
  if (auto *section = dyn_cast<ArraySectionExpr>(item->IgnoreParenImpCasts())) {
    type = ArraySectionExpr::getBaseOriginalType(section->getBase());
    type = type->isPointerType() ? type->getPointeeType() : type;
  }
  return context.getBaseElementType(type);
}

template <class Clause> Outcome checkMappedItems(const Site &site) {
  for (const Clause *clause : site.directive()->getClausesOfKind<Clause>())
    for (auto [variable, components, mapper] : clause->component_lists()) {
      if (!mapper)
        continue;
      Expr *item = components.front().getAssociatedExpression();
      QualType type = elementTypeOf(site.context, item);
      if (type->isRecordType() &&
          site.context.getTypeSize(type) != site.context.getTypeSize(mapper->getType()))
        return {Outcome::CannotBeApplied, "",
                "clang maps '" + type.getAsString(site.context.getPrintingPolicy()) +
                    "' as an array of its base, which has a mapper; give that mapper a name, and "
                    "use it only for the base"};
      if (!isa<OMPMapClause>(clause) && mayHaveGaps(site.context, item))
        return {
            Outcome::CannotBeApplied, "",
            "clang's mappers ignore the gaps of a section; update each contiguous piece by itself"};
    }
  return {};
}

} // namespace

Outcome refuseMappersOfOtherElements(Site &site) {
  if (!site.directive() || site.isForDevice())
    return {};
  Outcome outcome = checkMappedItems<OMPMapClause>(site);
  outcome |= checkMappedItems<OMPToClause>(site);
  outcome |= checkMappedItems<OMPFromClause>(site);
  return outcome;
}

} // namespace offlink::workarounds::source
