// Clang 23 passes addresses on the stack to the function that finds a task's copies of variables,
// although that takes flat ones. It then writes through garbage.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

void passFlatAddressesToTasks(llvm::Module &input);

} // namespace offlink::device
