// Finds what ties a module's symbols together in ways that the index's edges do not show.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

/// Whether it names the inside of a variable, rather than a whole symbol.
bool hasOffset(const llvm::GlobalAlias &alias);
/// Whether it names a part of a writable variable that nothing else in the module uses.
bool isOnlyWayIn(const llvm::GlobalAlias &alias);

/// Empty if the module can be sliced. `used` are the symbols that it keeps for assembly to name.
std::string findWholeImageReason(const llvm::Module &module,
                                 llvm::ArrayRef<llvm::GlobalValue *> used);

} // namespace offlink::device
