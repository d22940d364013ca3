// OFFLINK_FLAGS: more flags for every run of the wrapper.
#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Support/StringSaver.h"

namespace offlink::wrapper {

/// Fails on a word that is not the wrapper's. In a compile it also fails on a flag that could
/// change the object, since a compiler cache would not know of it.
llvm::Expected<llvm::SmallVector<const char *, 0>> readEnvironmentFlags(llvm::StringSaver &saver,
                                                                        bool isForCompiler);

} // namespace offlink::wrapper
