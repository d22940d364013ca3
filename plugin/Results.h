// Gives clang what the wrapper made of its module.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::plugin {

/// Reports the wrapper's warnings through clang, so that its -W flags apply. If one is about an
/// unknown function, it reports none and returns false.
bool repeatWarnings(llvm::StringRef lines, const llvm::Module &module);

void replaceWithImage(llvm::Module &module, llvm::StringRef image);

} // namespace offlink::plugin
