// LLVM's flags, which are global to a process. Only workers that compile ever set them.
#pragma once

#include "device/Request.h"

namespace offlink::device {

/// Loads the plugins, which may add flags, and sets the user's flags and then offlink's own.
llvm::Error applyLlvmOptions(llvm::ArrayRef<std::string> arguments,
                             llvm::ArrayRef<std::string> plugins);

/// Sets one of LLVM's switches for one step.
llvm::Error withFlag(llvm::StringRef name, bool value, llvm::function_ref<llvm::Error()> step);

std::vector<std::string> pluginsOf(llvm::ArrayRef<ImageRequest> requests);

} // namespace offlink::device
