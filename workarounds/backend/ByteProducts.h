// The back end turns two to four products of bytes that are added up into one v_dot4.
#pragma once

#include "workarounds/backend/Bits.h"

namespace offlink::workarounds {

/// Keeps it from doing so in each function where `isSafe` fails for a multiplication that the back
/// end may take for a product of bytes. Code in which it would have found none stays the same.
Outcome forbidDotProducts(llvm::Module &module,
                          llvm::function_ref<bool(llvm::Instruction &, Bits &)> isSafe);

} // namespace offlink::workarounds
