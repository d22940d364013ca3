// OpenMPOpt aligns each globalized variable like a block of the heap, and so does the pass that
// splits one into its members. Where nothing can observe it, that padding goes.

#include "workarounds/openmp-opt/Repairs.h"

#include "common/ir/Accesses.h"

#include "llvm/IR/Instructions.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome relaxLdsAlignments(Module &slice) {
  bool changed = false;
  for (GlobalVariable &variable : slice.globals()) {
    if (variable.getAddressSpace() != AMDGPUAS::LOCAL_ADDRESS || !variable.hasLocalLinkage())
      continue;
    uint64_t bytes = slice.getDataLayout().getTypeAllocSize(variable.getValueType());
    Align natural(PowerOf2Ceil(std::max<uint64_t>(bytes, 1)));
    auto accesses =
        natural < variable.getAlign().valueOrOne() ? findAccesses(variable) : std::nullopt;
    if (!accesses)
      continue;
    variable.setAlignment(natural);
    changed = true;
    for (const Access &access : *accesses) {
      if (auto *load = dyn_cast<LoadInst>(access.instruction))
        load->setAlignment(std::min(load->getAlign(), natural));
      else if (auto *store = dyn_cast<StoreInst>(access.instruction))
        store->setAlignment(std::min(store->getAlign(), natural));
    }
  }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
