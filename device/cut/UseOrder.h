// Clang lists a file's symbols in the order of their first use, which an edit to any kernel
// changes. A piece lists them as if the file held nothing else.
#pragma once

#include "device/cut/Piece.h"
#include "device/cut/Source.h"

namespace offlink::device {

PieceRecipe inOrderOfUse(const Source &source, PieceRecipe recipe);

} // namespace offlink::device
