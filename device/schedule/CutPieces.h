// Gets each piece that a slice needs: from the cache, or else from its input.
#pragma once

#include "device/cut/Recipes.h"
#include "device/schedule/Tools.h"

namespace offlink::device {

struct Piece : CutPiece {
  Digest digest;
  /// Why it could not be cut, if so.
  std::optional<TaskFailure> problem;
};

/// An image's pieces, in the order of its recipe.
using CutImage = std::vector<Piece>;

std::vector<CutImage> cutPieces(llvm::ArrayRef<ImageRecipe> images, const Tools &tools);

} // namespace offlink::device
