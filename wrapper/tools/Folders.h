// Finds the files with device code in a build folder.
#pragma once

#include "wrapper/tools/Inventory.h"

namespace offlink::wrapper {

bool isFolder(llvm::StringRef path);

/// Visits a file, or in the order of their names the files below a folder that may hold device
/// code. Links to folders are not followed. It goes on after an error, and returns them all.
llvm::Error forEachInventory(llvm::StringRef path,
                             llvm::function_ref<llvm::Error(Inventory &)> visit);

} // namespace offlink::wrapper
