// Packs the finished images in the form that their runtime loads.
#pragma once

#include "common/format/Bundle.h"
#include "common/format/CompressedBundle.h"
#include "host/Workspace.h"

namespace offlink::host {

struct FatBinary {
  OffloadKind kind;
  /// One bundle for HIP or CUDA; one offload binary for each target for OpenMP.
  std::vector<std::string> parts;
};

/// Returns one fat binary for each runtime among `images`. Only HIP's and CUDA's are compressed.
llvm::Expected<std::vector<FatBinary>>
packImages(llvm::ArrayRef<DeviceImage> images, const std::optional<BundleCompression> &compression,
           Workspace &workspace);

} // namespace offlink::host
