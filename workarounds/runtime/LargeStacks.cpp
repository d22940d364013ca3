// A kernel with a dynamic stack states how much it is known to need. Libomptarget ignores that, and
// gives it LIBOMPTARGET_STACK_SIZE bytes. It reads that variable when the first image is
// registered.

#include "workarounds/runtime/Host.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Calls.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace offlink::workarounds {

uint32_t stackToAskFor(const Resources &kernel) {
  // Recursion needs room beyond what is known. The runtime caps the sum at the hardware's limit.
  return kernel.dynamicStack && kernel.scratchBytes > openmp::defaultStackBytes / 2
             ? kernel.scratchBytes + openmp::defaultStackBytes
             : 0;
}

void askForStack(Module &registration, uint32_t bytes) {
  for (CallInst *call : findCallsOf(registration, openmp::registerImages)) {
    IRBuilder<> builder(call);
    Type *number = builder.getInt32Ty(), *text = builder.getPtrTy();
    builder.CreateCall(registration.getOrInsertFunction("setenv", number, text, text, number),
                       {builder.CreateGlobalString(openmp::stackSizeVariable),
                        builder.CreateGlobalString(std::to_string(bytes)),
                        /*overwrite=*/builder.getInt32(0)});
  }
}

} // namespace offlink::workarounds
