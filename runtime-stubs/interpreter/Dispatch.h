#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_DISPATCH_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_DISPATCH_H

#include "runtime-stubs/interpreter/Launch.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace offlink::stubs {

class Code;

/// Runs a launch to its end on the calling thread, and gives the number of wave instructions.
/// One dispatch may run at a time, and each has its own `id`, above zero. `serveHost` is called
/// between time slices, and says whether it answered a request from the kernel.
llvm::Expected<uint64_t> dispatch(const Launch &launch, uint64_t id, Code &code,
                                  const Memory &memory, llvm::function_ref<bool()> serveHost);

} // namespace offlink::stubs

#endif
