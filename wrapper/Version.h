#pragma once

#include "llvm/Config/llvm-config.h"

namespace offlink::wrapper {

constexpr char versionLine[] = "offlink " OFFLINK_VERSION " for LLVM " LLVM_VERSION_STRING "\n";

} // namespace offlink::wrapper
