// Finds how each symbol of a module uses the others.
#pragma once

#include "device/index/Summary.h"

#include "llvm/ADT/DenseMap.h"

namespace offlink::device {

using SymbolNumbers = llvm::DenseMap<const llvm::GlobalValue *, uint32_t>;

/// Sets the symbol's `edges`, `handovers`, `selectors` and `callsUnknown`.
void recordUses(const llvm::GlobalValue &user, const SymbolNumbers &numbers, Symbol &symbol);

} // namespace offlink::device
