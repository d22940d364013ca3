#include "workarounds/clang/source/Sections.h"

#include "workarounds/clang/source/Directives.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

bool isSurelyWhole(const ASTContext &context, const ArraySectionExpr &section) {
  QualType type = ArraySectionExpr::getBaseOriginalType(section.getBase());
  if (const Expr *length = section.getLength()) {
    const ConstantArrayType *array = context.getAsConstantArrayType(type);
    return array && isConstant(context, length, int(array->getSize().getZExtValue()));
  }
  return section.getColonLocFirst().isValid() && !section.getLowerBound();
}

} // namespace

SmallVector<ArraySectionExpr *> sectionsOf(Expr *item) {
  SmallVector<ArraySectionExpr *> sections;
  while (auto *section = dyn_cast<ArraySectionExpr>(item->IgnoreParenImpCasts())) {
    sections.insert(sections.begin(), section);
    item = section->getBase();
  }
  return sections;
}

bool mayHaveGaps(const ASTContext &context, Expr *item) {
  for (auto [dimension, section] : llvm::enumerate(sectionsOf(item)))
    if (section->getStride() || (dimension > 0 && !isSurelyWhole(context, *section)))
      return true;
  return false;
}

} // namespace offlink::workarounds::source
