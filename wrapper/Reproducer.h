// Packs a link into a tar file, from which it can be repeated elsewhere.
#pragma once

#include "host/inputs/InputFiles.h"
#include "wrapper/Options.h"

namespace offlink::wrapper {

/// `deviceFiles` are those that only the device link reads.
llvm::Error writeReproducer(const Options &options, const host::HostInputs &inputs,
                            llvm::ArrayRef<std::string> deviceFiles);

} // namespace offlink::wrapper
