// A region takes each variable that it captures as a parameter, so C++ cannot call it from a list.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

/// Writes that call into offlink's runtime, for each length of list that the slice has.
void defineRegionCalls(llvm::Module &slice);

} // namespace offlink::device
