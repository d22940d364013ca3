// What a container said of an image, and the image itself may not. `extract` keeps it in a hidden
// file beside the image, and `pack` takes it from there.
#pragma once

#include "wrapper/tools/Inventory.h"

namespace offlink::wrapper {

std::string labelPathOf(llvm::StringRef imagePath);
bool isLabelPath(llvm::StringRef path);

/// `repeat` counts the earlier images of the file that have the same runtime and target.
std::string writeLabel(const ListedImage &image, unsigned repeat);

/// Restates a file that is one bare image by its label, if it has one that was written for these
/// very bytes. Returns the label's `repeat`, or 0.
unsigned applyLabel(Inventory &file);

} // namespace offlink::wrapper
