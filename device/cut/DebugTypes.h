// A kernel's arguments may reach all of a program's types. So pieces only declare the named ones,
// and one slice defines them. Debuggers join the two by name, as for -fno-standalone-debug.
#pragma once

#include "device/cut/Source.h"

namespace offlink::device {

/// The definitions of the types that these symbols reach, and that declareTypes would drop.
std::vector<llvm::DICompositeType *> findSharedTypes(const Source &source,
                                                     llvm::ArrayRef<uint32_t> symbols);

/// Makes the input's functions and variables refer to declarations of those types.
void declareTypes(Source &source);

} // namespace offlink::device
