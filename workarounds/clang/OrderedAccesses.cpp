// Clang tells the optimiser that the iterations of a `simd` loop, or one with a dynamic schedule,
// are independent. It does so even if they wait for each other, and trusts calls to keep their
// order. Once those are inlined, the loop is vectorised.

#include "workarounds/clang/Repairs.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Calls.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome keepOrderedIterationsApart(Module &input) {
  SmallPtrSet<Function *, 4> callers;
  for (Function &callee : input)
    if (any_of(openmp::orderedLoopPrefixes,
               [&](StringRef prefix) { return callee.getName().starts_with(prefix); }))
      for (CallInst *call : findCallsOf(input, callee.getName()))
        callers.insert(call->getFunction());
  for (Function *caller : callers)
    for (Instruction &instruction : instructions(*caller))
      instruction.setMetadata(LLVMContext::MD_access_group, nullptr);
  return Outcome::appliedIf(!callers.empty());
}

} // namespace offlink::workarounds
