// Names for lists. Those of template kernels run to hundreds of characters, and differ in the
// middle.
#pragma once

#include "common/format/ImageDescription.h"

namespace offlink::wrapper {

/// Gives each kernel of one image a name of at most 60 bytes that no other has.
void giveShortNames(llvm::MutableArrayRef<KernelDescription> kernels);

/// "a<..>(..)::b". Operators may leave brackets open, and the name then stays as it is.
std::string withoutArguments(llvm::StringRef name);
/// A demangled name of any kind in at most 60 bytes, with its last part whole if that can be.
std::string shortenName(llvm::StringRef readable);

} // namespace offlink::wrapper
