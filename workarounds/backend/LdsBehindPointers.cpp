// LDS lowering overlooks an indirect call that is more than one call away from the kernel, so the
// variables behind it get no address. It does see one in the kernel itself.

#include "workarounds/backend/Repairs.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace offlink::workarounds {

Instruction *addIndirectCall(Function &kernel) {
  IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  return builder.CreateCall(FunctionType::get(builder.getVoidTy(), false),
                            PoisonValue::get(builder.getPtrTy()));
}

} // namespace offlink::workarounds
