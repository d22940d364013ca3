// Puts the real lines, checksums and names into the DWARF of a slice's object.
#pragma once

#include "device/cut/Placeholders.h"
#include "device/link/ElfEditor.h"

namespace offlink::device {

llvm::Error restoreLines(ElfEditor &object, llvm::ArrayRef<Placeholders> placeholders,
                         const Renaming &restoreNames);

} // namespace offlink::device
