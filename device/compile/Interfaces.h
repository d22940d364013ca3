// Carries what the optimiser learnt of a function to the slices that call it.
#pragma once

#include "device/cut/Job.h"

namespace llvm {
class Function;
} // namespace llvm

namespace offlink::device {

/// All but the register mask, which only code generation knows. `callsEscaped`: it may call through
/// pointers, and so back into its caller's slice.
Interface describeInterface(const llvm::Function &definition, bool callsEscaped);

void applyInterface(const Interface &interface, llvm::Function &declaration);

} // namespace offlink::device
