// The code in host/embedded, which some programs need beside their own, as bitcode.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace offlink::host {

llvm::StringRef devicePrintBitcode();
llvm::StringRef deviceSilenceBitcode();
llvm::StringRef hostPrintBitcode();
llvm::StringRef openMPEntriesFirstBitcode();

} // namespace offlink::host
