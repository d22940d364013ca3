// Links an image's compiled slices with its native objects.
#pragma once

#include "common/abi/Occupancy.h"
#include "device/schedule/CompileSlices.h"

namespace offlink::device {

/// By kernel, for those whose budgets the link rewrote: their registers and stack.
using FinalResources = llvm::StringMap<Resources>;

struct LinkedImage {
  std::unique_ptr<llvm::MemoryBuffer> contents;
  FinalResources finalResources;
};

/// Calls whichever of the others suits the target.
llvm::Expected<LinkedImage> linkImage(const CompiledImage &image, const Tools &tools);

llvm::Expected<LinkedImage> linkCodeObject(const CompiledImage &image, const Tools &tools);
llvm::Expected<LinkedImage> linkCubin(const CompiledImage &image, const Tools &tools);
llvm::Expected<LinkedImage> linkSharedLibrary(const CompiledImage &image, const Tools &tools);

} // namespace offlink::device
