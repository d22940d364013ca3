// Clang puts a private copy wherever it has globalized the original in the same function. That is
// meant for a function that never sees the original. But constructs such as `simd` and `distribute`
// have no function of their own, so their copy and the original become one. They are told apart.

#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Repairs.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace llvm::omp;

namespace offlink::workarounds::source {
namespace {

/// Whether the function that clang makes of the site's surroundings has its own instance.
bool livesInSameFunction(const Site &site, const VarDecl &original) {
  for (Stmt *parent : llvm::reverse(site.parents)) {
    if (isa<LambdaExpr>(parent))
      break;
    auto *directive = dyn_cast<OMPExecutableDirective>(parent);
    if (directive && isPrivateIn(*directive, original))
      return true;
    if (directive && isOutlined(*directive)) {
      CapturedStmt &region = *directive->getInnermostCapturedStmt();
      return capturesByCopy(region, original) ||
             region.getCapturedDecl()->Encloses(original.getDeclContext());
    }
  }
  return site.function.Encloses(original.getDeclContext());
}

} // namespace

Outcome separateNestedCopies(Site &site) {
  OMPExecutableDirective *directive = site.directive();
  if (!directive || isOutlined(*directive))
    return {};
  SmallVector<VarDecl *> copies = privateCopiesOf(*directive);
  if (auto *loop = dyn_cast<OMPLoopDirective>(directive))
    llvm::append_range(copies, llvm::map_range(loop->private_counters(), variableOf));
  bool changed = false;
  for (VarDecl *copy : copies) {
    const auto *link = copy ? copy->getAttr<OMPReferencedVarAttr>() : nullptr;
    const VarDecl *original = link ? variableOf(link->getRef()) : nullptr;
    // A counter that the loop declares has no other instance.
    if (original && livesInSameFunction(site, *original) &&
        site.context.getSourceManager().isBeforeInTranslationUnit(original->getLocation(),
                                                                  site.location())) {
      copy->dropAttr<OMPReferencedVarAttr>();
      changed = true;
    }
  }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds::source
