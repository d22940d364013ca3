// The back end has no instruction that divides integers, and picks a sequence by what it can prove
// of both operands. If they fit in 32 bits, a 64-bit division is done in 32. If they fit in 24, it
// is done with a float's reciprocal. Otherwise a 64-bit division tests whether both upper words are
// zero, and then divides the lower words, for which it picks again.
#pragma once

#include "workarounds/backend/Bits.h"

namespace offlink::workarounds {

/// Offers `repair` the quotients and remainders for which the back end picks a sequence.
Outcome repairDivisions(llvm::Module &module,
                        llvm::function_ref<bool(llvm::Instruction &, Bits &)> repair);

bool isSignedDivision(const llvm::Instruction &division);

/// Whether the back end may take both operands to fit in `width` bits of the lowest `within`.
bool mayNarrow(const llvm::Instruction &division, Bits &bits, unsigned width, unsigned within);

constexpr unsigned floatBits = 24;

/// Leaves the back end only its sequences for 32 bits and more. May delete the instruction.
void forbidFloats(llvm::Instruction &division);

} // namespace offlink::workarounds
