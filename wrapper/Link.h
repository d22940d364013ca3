// The steps of one link, in order.
#pragma once

#include "wrapper/Console.h"
#include "wrapper/Options.h"

namespace offlink::wrapper {

/// `traces` is null unless the link is being traced.
llvm::Error link(const Options &options, Console &console, device::WorkerTraces *traces);

} // namespace offlink::wrapper
