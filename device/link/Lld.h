// Runs lld on the finished AMDGPU objects of an image.
#pragma once

#include "device/plan/Plan.h"
#include "device/schedule/Tools.h"

namespace offlink::device {

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
runLld(const Plan &plan, llvm::ArrayRef<llvm::MemoryBufferRef> objects, const Tools &tools);

} // namespace offlink::device
