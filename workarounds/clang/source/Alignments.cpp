// Clang aligns every globalized variable like a block of the heap, whatever its declaration says. A
// variable that needs more gets a note, and AlignedVariables.cpp does the rest.

#include "common/abi/OpenMP.h"
#include "workarounds/clang/source/Repairs.h"
#include "workarounds/clang/source/Variables.h"

using namespace clang;

namespace offlink::workarounds::source {

Outcome noteAlignments(Site &site) {
  SmallVector<VarDecl *> variables = findLocalVariables(site);
  if (site.statement == site.function.getBody())
    llvm::append_range(variables, site.function.parameters());
  bool changed = false;
  for (VarDecl *variable : variables)
    if (CharUnits alignment = site.context.getDeclAlign(variable);
        static_cast<uint64_t>(alignment.getQuantity()) > openmp::heapAlignment) {
      addNote(*variable, alignmentNote, alignment);
      changed = true;
    }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds::source
