// Decides the wave size of the code that states none, such as the support library.
#pragma once

#include "device/index/Program.h"

namespace offlink::device {

/// A step of resolveSymbols, which sets the program's wave sizes. Fails if one wave would run code
/// of both sizes.
llvm::Error chooseWaveSizes(Program &program);

} // namespace offlink::device
