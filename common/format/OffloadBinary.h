// LLVM's offload binaries. Each holds one image: in an object from clang's new driver, or in a
// linked OpenMP program.
#pragma once

#include "common/format/DeviceImage.h"

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace offlink {

constexpr llvm::StringLiteral offloadBinaryMagic = "\x10\xff\x10\xad";
constexpr uint64_t offloadBinaryAlignment = 8;

/// The size that the header at the start of `bytes` claims, unchecked.
uint64_t statedOffloadBinarySize(llvm::StringRef bytes);

/// Reads offload binaries that stand back to back, as in a .llvm.offloading section.
llvm::Expected<std::vector<DeviceImage>> readOffloadBinaries(llvm::StringRef bytes);

std::string writeOffloadBinary(const DeviceImage &image);

} // namespace offlink
