// How a function hands addresses to its parallel regions.
#pragma once

#include "llvm/IR/Instructions.h"

namespace offlink {

/// Whether the OpenMP entry point of this name starts a parallel region.
bool isFork(llvm::StringRef name);

struct Capture {
  /// It puts the address into the list that the runtime passes on.
  llvm::StoreInst *store;
  /// Where the region gets the address. Null if the region is not known.
  const llvm::Argument *parameter;
};

llvm::SmallVector<Capture> findCaptures(llvm::Function &function);

} // namespace offlink
