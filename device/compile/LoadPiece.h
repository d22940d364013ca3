// Reads one of a job's pieces, ready to be linked.
#pragma once

#include "device/cut/Job.h"

#include "llvm/IR/Module.h"

namespace offlink::device {

llvm::Expected<std::unique_ptr<llvm::Module>> loadPiece(const Job &job, size_t number,
                                                        llvm::Module &slice);

} // namespace offlink::device
