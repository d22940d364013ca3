// Gives an OpenMP image its device runtime: offlink's own, or the toolchain's.
#pragma once

#include "host/targets/TargetGroups.h"

#include "llvm/Support/Error.h"

namespace offlink::host {

/// Whether offlink has a runtime for the group's target.
bool hasOwnRuntimeFor(const TargetGroup &group);

/// Call it once the group has its libraries. It sets `runtimeChoice`, and puts offlink's runtime
/// and heap in place of the toolchain's unless that is wanted or needed.
llvm::Error chooseOpenMPRuntime(TargetGroup &group, bool wantsToolchains);

} // namespace offlink::host
