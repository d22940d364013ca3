// Takes the room of pruned images out of a program or shared library.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace offlink::wrapper {

/// `pruned` is `original` with zeros in the place of what was dropped. What cannot safely be taken
/// out stays as zeros.
std::string shrinkLinkedFile(llvm::StringRef original, std::string pruned);

} // namespace offlink::wrapper
