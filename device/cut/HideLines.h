// Writes a piece with placeholders in its debug information.
#pragma once

#include "device/cut/Placeholders.h"
#include "device/cut/Renaming.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace offlink::device {

/// While `write` runs, the piece has placeholders from `firstLine` on, and its names in the debug
/// information are renamed. Afterwards it is as before, since it shares nodes with other pieces.
llvm::Expected<Placeholders> withLinesHidden(llvm::Module &piece, uint32_t firstLine,
                                             const Renaming &renaming,
                                             llvm::function_ref<void()> write);

} // namespace offlink::device
