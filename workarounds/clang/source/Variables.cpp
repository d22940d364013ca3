#include "workarounds/clang/source/Variables.h"

#include "workarounds/clang/source/Directives.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclOpenMP.h"

using namespace clang;

namespace offlink::workarounds::source {

SmallVector<VarDecl *> findLocalVariables(const Site &site) {
  if (OMPExecutableDirective *directive = site.directive())
    return privateCopiesOf(*directive);
  SmallVector<VarDecl *> variables;
  auto *declarations = dyn_cast<DeclStmt>(site.statement);
  if (!declarations)
    return variables;
  for (Decl *declaration : declarations->decls())
    if (auto *variable = dyn_cast<VarDecl>(declaration))
      variables.push_back(variable);
    else if (auto *directive = dyn_cast<OMPAllocateDecl>(declaration))
      std::transform(directive->varlist_begin(), directive->varlist_end(),
                     std::back_inserter(variables), variableOf);
  llvm::erase_if(variables, [](VarDecl *each) { return !each || !each->hasLocalStorage(); });
  return variables;
}

void addNote(VarDecl &variable, StringRef kind, CharUnits amount) {
  variable.addAttr(AnnotateAttr::CreateImplicit(
      variable.getASTContext(), (kind + Twine(amount.getQuantity())).str(), nullptr, 0));
}

} // namespace offlink::workarounds::source
