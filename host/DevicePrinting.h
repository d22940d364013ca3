// Gives OpenMP programs printf and assert on AMDGPU, if LLVM 19's device runtime expects a GPU C
// library that is not there. embedded/PrintBuffer.h describes how they work.
#pragma once

#include "host/TargetGroups.h"

namespace offlink::host {

/// The function that the host half replaces, by the linker's --wrap.
constexpr llvm::StringLiteral launchFunction = "__tgt_target_kernel";

/// Adds the device half to the groups if any needs it, and returns whether it did.
bool addDevicePrinting(llvm::MutableArrayRef<TargetGroup> groups, llvm::BumpPtrAllocator &storage);

} // namespace offlink::host
