// Checks that the finished images hold every kernel and variable that the host registers.
#pragma once

#include "host/targets/TargetGroups.h"

namespace offlink::host {

struct AuditFinding {
  std::string message;
  /// The object's device code is in no image at all. Other findings may be harmless.
  bool isLost;
};

/// `images` has one element for each runtime and target.
std::vector<AuditFinding> auditImages(const Selection &selection,
                                      llvm::ArrayRef<DeviceImage> images);

/// Finds the shared libraries that register kernels, but were linked without their device code.
std::vector<AuditFinding> auditSharedLibraries(const HostInputs &inputs);

/// Fails if the group has target regions, and nothing that they could run on.
llvm::Error checkOpenMPRuntime(const TargetGroup &group);

} // namespace offlink::host
