// Refuses inputs whose entry table or device code is from an LLVM release that cannot be linked.
// Each such release gets one message, however many files it compiled.
#pragma once

#include "host/inputs/InputFiles.h"
#include "host/targets/TargetGroups.h"

namespace offlink::host {

llvm::Error checkRelease(llvm::ArrayRef<const HostObject *> objects);

/// For the old HIP driver's link, which has device code but no host objects.
llvm::Error checkHipRelease(llvm::ArrayRef<GroupMember> members);

} // namespace offlink::host
