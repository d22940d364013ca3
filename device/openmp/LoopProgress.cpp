#include "device/openmp/LoopProgress.h"

#include "common/abi/OpenMP.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace offlink::device {

void keepLoopProgressOnStack(Module &slice) {
  // One serves a function, as no such loop starts directly inside another.
  DenseMap<std::pair<Function *, uint64_t>, Value *> progress;
  for (Function &entry : slice) {
    auto isNamed = [&](StringRef prefix) { return entry.getName().starts_with(prefix); };
    uint64_t bytes = entry.getParamDereferenceableBytes(0);
    if (bytes == 0 || entry.isDeclaration() || none_of(openmp::dispatchPrefixes, isNamed))
      continue;
    for (User *user : entry.users()) {
      auto *call = dyn_cast<CallInst>(user);
      if (!call || call->getCalledFunction() != &entry)
        continue;
      Value *&local = progress[{call->getCaller(), bytes}];
      if (!local) {
        IRBuilder<> builder(&*call->getCaller()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        Type *words = ArrayType::get(builder.getInt64Ty(), divideCeil(bytes, sizeof(uint64_t)));
        local = builder.CreateAddrSpaceCast(builder.CreateAlloca(words), builder.getPtrTy());
      }
      call->setArgOperand(0, local);
      call->setTailCall(false);
    }
  }
}

} // namespace offlink::device
