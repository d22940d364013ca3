// Packs a link into a tar file, from which it can be repeated elsewhere.
#pragma once

#include "common/FileLedger.h"
#include "host/Workspace.h"
#include "wrapper/Options.h"

namespace offlink::wrapper {

/// `deviceFiles` are those that only the device link reads.
llvm::Error writeReproducer(const Options &options, const FileLedger &ledger,
                            llvm::ArrayRef<std::string> deviceFiles, host::Workspace &workspace);

} // namespace offlink::wrapper
