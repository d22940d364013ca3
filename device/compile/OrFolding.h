// Folds `x | -1` in AMDGPU machine code, before the back end can fold it wrongly.
#pragma once

#include "llvm/CodeGen/MachineFunction.h"

namespace offlink::device {

/// The function must be in SSA form.
void foldOrWithAllOnes(llvm::MachineFunction &function);

} // namespace offlink::device
