// Records what optimisation made of each kernel, for reports.
#pragma once

#include "device/schedule/JobResult.h"

namespace llvm {
class Module;
} // namespace llvm

namespace offlink::device {

/// OpenMPOpt makes no remark when one of these keeps a kernel generic. Call it before optimisation.
std::vector<OpenMPNote> findSequentialRuntimeCalls(const llvm::Module &slice);

/// Returns one record for each of the directives' kernels, without its LDS.
std::vector<KernelFacts> describeKernels(const Directives &directives, const llvm::Module &slice,
                                         llvm::ArrayRef<OpenMPNote> notes,
                                         llvm::ArrayRef<OpenMPNote> leanObstacles);

} // namespace offlink::device
