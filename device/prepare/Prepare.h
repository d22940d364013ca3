// The rewriting that each input gets before it is summarised, cut or linked whole.
#pragma once

#include "workarounds/Selection.h"

#include "llvm/IR/Module.h"

namespace offlink::device {

llvm::Error prepareModule(llvm::Module &input, const workarounds::Selection &selection);

} // namespace offlink::device
