// The steps of one link, in order.
#pragma once

#include "wrapper/Console.h"
#include "wrapper/Options.h"

namespace offlink::wrapper {

llvm::Error link(const Options &options, Console &console);

} // namespace offlink::wrapper
