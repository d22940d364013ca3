// The code that runs on the host around each launch of an OpenMP kernel.
#pragma once

#include "common/format/DeviceImage.h"
#include "embedded/Embedded.h"

#include "llvm/TargetParser/Triple.h"

#include <string>
#include <vector>

namespace offlink::host {

struct LaunchHooks {
  embedded::Printing printing = embedded::Printing::None;
  bool givesHeapPool = false;
  /// What the runtime is asked to give a dynamic stack. 0 leaves its default.
  uint32_t stackBytes = 0;

  std::vector<std::string> linkerOptions(bool isRelocatable) const;
};

/// Whether the host can and must give offlink's heap its pool, if one of the images uses that.
bool leavesHeapPoolToHost(const llvm::Triple &host, llvm::ArrayRef<DeviceImage> images);

uint32_t stackToAskFor(llvm::ArrayRef<DeviceImage> images);

} // namespace offlink::host
