// Chooses and finds the ROCm device libraries. Clang's RocmInstallationDetector does the same, but
// needs a whole Driver from libclang-cpp, and 19 does not install its header.
#pragma once

#include "host/targets/TargetGroups.h"

namespace offlink::host {

struct RocmLocation {
  /// --rocm-path and --rocm-device-lib-path.
  std::string root, deviceLibraries;
};

struct RocmLibraries {
  std::vector<std::string> paths;
  /// They have no `oclc_isa_version` for it. What does not ask for that may still work.
  bool predateProcessor = false;
};

/// The libraries for `group`; none unless it leaves one of their symbols undefined.
RocmLibraries findRocmLibraries(const TargetGroup &group, const RocmLocation &location);

} // namespace offlink::host
