// Checks that the finished images hold every kernel and variable that the host registers.
#pragma once

#include "host/inputs/Selection.h"

namespace offlink::host {

struct AuditFinding {
  std::string message;
  /// The object's device code is in no image at all. Other findings may be harmless.
  bool isLost;
};

/// `images` has one element for each runtime and target.
std::vector<AuditFinding> auditImages(const Selection &selection,
                                      llvm::ArrayRef<DeviceImage> images);

} // namespace offlink::host
