// A scalar load ignores the two lowest bits of its address. Programs do read packed members through
// plain pointers, which works on a host. So a variable's own alignment counts for more than a
// load's.

#include "workarounds/backend/Repairs.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome distrustLoadAlignments(Module &slice) {
  constexpr Align word = Align::Constant<4>();
  bool changed = false;
  for (Function &function : slice)
    for (Instruction &instruction : instructions(function)) {
      auto *load = dyn_cast<LoadInst>(&instruction);
      if (!load || load->isAtomic() || load->getAlign() < word)
        continue;
      int64_t offset = 0;
      const auto *variable = dyn_cast<GlobalVariable>(GetPointerBaseWithConstantOffset(
          load->getPointerOperand(), offset, slice.getDataLayout()));
      if (variable && variable->getAlign() &&
          variable->getAddressSpace() != AMDGPUAS::LOCAL_ADDRESS)
        if (Align known = commonAlignment(*variable->getAlign(), offset); known < word) {
          load->setAlignment(known);
          changed = true;
        }
    }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
