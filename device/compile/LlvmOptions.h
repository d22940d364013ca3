// LLVM's flags, which are global to a process. Only workers that compile ever set them.
#pragma once

#include "device/Request.h"

namespace offlink::device {

/// Loads the plugins, which may add flags, and then sets the flags.
llvm::Error applyLlvmOptions(llvm::ArrayRef<std::string> arguments,
                             llvm::ArrayRef<std::string> plugins);

std::vector<std::string> pluginsOf(llvm::ArrayRef<ImageRequest> requests);

} // namespace offlink::device
