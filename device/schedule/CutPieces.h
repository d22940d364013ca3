// Gets each piece that a slice needs: from the cache, or else from its input.
#pragma once

#include "device/cut/Recipes.h"
#include "device/schedule/Tools.h"

namespace offlink::device {

struct Piece {
  std::string bitcode;
  Digest digest;
};

/// By image, in the order of its recipe's pieces.
using Pieces = std::vector<std::vector<Piece>>;

llvm::Expected<Pieces> cutPieces(llvm::ArrayRef<ImageRecipe> images, const Tools &tools);

} // namespace offlink::device
