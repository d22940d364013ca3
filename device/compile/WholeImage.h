// Plain LTO's first step: links uncut inputs by LLVM's own rules. It is what remains when slicing
// cannot be used or has failed, so it rests on neither the index's uses nor the cutter.
#pragma once

#include "device/cut/Job.h"

#include "llvm/IR/Module.h"

namespace offlink::device {

/// Links the job's inputs into `image`, and makes local whatever nothing outside can name.
llvm::Error linkWholeImage(const Job &job, llvm::Module &image);

} // namespace offlink::device
