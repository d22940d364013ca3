// Finds, from the index alone, how a slice uses the OpenMP runtime.
#pragma once

#include "device/cut/Piece.h"

namespace offlink::device {

/// Sets `knownValues` and `spmdMode` for the slice's piece of the runtime, which is that input.
/// `referenced` lists the input's symbols that the piece refers to.
void addRuntimeFacts(const Program &program, const Plan &plan, const Slice &slice, uint32_t runtime,
                     llvm::ArrayRef<uint32_t> referenced, PieceRecipe &piece);

} // namespace offlink::device
