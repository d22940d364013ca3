// LLVM raises a variable's alignment whenever that helps an access, even if the variable already
// has its address in LDS. Code generation then fails, because the two do not agree.

#include "workarounds/backend/Repairs.h"

#include "common/abi/Amdgpu.h"

using namespace llvm;

namespace offlink::workarounds {

void pinLdsAlignment(GlobalVariable &variable) {
  // LLVM leaves the variables of a named section alone.
  variable.setSection("offlink.lds");
}

/// It gets the alignment that code generation may want, as far as the address allows.
void pinPlacedLds(GlobalVariable &variable, uint64_t address) {
  const DataLayout &layout = variable.getParent()->getDataLayout();
  uint64_t bytes = std::max<uint64_t>(layout.getTypeAllocSize(variable.getValueType()), 1);
  Align wanted(std::min(PowerOf2Ceil(bytes), amdgpu::widestLdsAccess));
  variable.setAlignment(
      std::max(layout.getValueOrABITypeAlignment(variable.getAlign(), variable.getValueType()),
               commonAlignment(wanted, address)));
  pinLdsAlignment(variable);
}

} // namespace offlink::workarounds
