// With -g, the source locations that OpenMP's entry points are passed name lines too.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

/// Only for a piece whose runtime never reads them.
void dropLocationTexts(llvm::Module &piece);

} // namespace offlink::device
