// Links an image's compiled slices with its native objects.
#pragma once

#include "device/LinkContext.h"

namespace offlink::device {

using LinkedImage = llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>;

/// These three use up the objects in `build.slices`.
LinkedImage linkCodeObject(LinkContext &context, ImageBuild &build);
LinkedImage linkCubin(LinkContext &context, ImageBuild &build);
LinkedImage linkSharedLibrary(LinkContext &context, ImageBuild &build);

/// The inputs that are machine code already.
inline std::vector<const Input *> nativeInputs(const ImageBuild &build) {
  std::vector<const Input *> inputs;
  for (uint32_t input : build.program.linkedInputs)
    if (build.inputs[input].summary.native)
      inputs.push_back(&build.request->inputs[input]);
  return inputs;
}

} // namespace offlink::device
