#ifndef OFFLINK_RUNTIME_STUBS_GPU_BUNDLE_H
#define OFFLINK_RUNTIME_STUBS_GPU_BUNDLE_H

#include "runtime-stubs/gpu/Target.h"

#include "llvm/Support/Error.h"

namespace offlink::stubs {

/// The code object for `target` out of a clang offload bundle, plain or compressed. A bare code
/// object is passed through. `file` may have no known end, as HIP's interfaces pass no length.
llvm::Expected<std::string> extractCodeObject(llvm::StringRef file, const Target &target);

/// What the code objects in a bundle are built for. Nothing if it cannot be read.
std::vector<TargetId> listTargets(llvm::StringRef file);

inline llvm::StringRef withUnknownEnd(const void *start) {
  return {static_cast<const char *>(start), size_t(1) << 40};
}

} // namespace offlink::stubs

#endif
