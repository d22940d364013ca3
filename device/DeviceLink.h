// The device link: bitcode and device objects in, one image per target out.
#pragma once

#include "device/Request.h"
#include "device/Result.h"

namespace offlink::device {

/// Registers LLVM's back ends and their flags. Call it once, before anything else here.
void initializeTargets();

/// Fails if a plugin cannot be loaded or LLVM refuses a flag. This process's flags stay unchanged.
llvm::Error checkLlvmOptions(llvm::ArrayRef<ImageRequest> requests);

/// Compiles one slice from its two files. A compile error or a crash is a result too, for the link
/// to report; without a `resultPath`, a crash is left for a debugger to see.
llvm::Error runJob(llvm::StringRef indexPath, llvm::StringRef bitcodePath,
                   std::optional<llvm::StringRef> resultPath);

/// Links every request, sharing one pool of workers. The error lists all that went wrong in the
/// first phase that failed. Workers are forked, so the caller must have no other thread.
llvm::Expected<std::vector<Image>> linkImages(llvm::ArrayRef<ImageRequest> requests,
                                              const LinkOptions &options, const Services &services);

} // namespace offlink::device
