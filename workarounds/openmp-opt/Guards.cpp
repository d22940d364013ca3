#include "workarounds/openmp-opt/Guards.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Calls.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool isConditionalBranch(const User &user) {
  const auto *branch = dyn_cast<Instruction>(&user);
  return branch && branch->isTerminator() && !isa<SwitchInst, CallBase>(branch) &&
         branch->getNumSuccessors() == 2;
}

/// The guard that tests this thread ID, if one does.
Instruction *guardOf(CallInst &threadId) {
  for (User *user : threadId.users())
    if (auto *test = dyn_cast<ICmpInst>(user);
        test && test->getPredicate() == ICmpInst::ICMP_EQ && test->hasOneUse())
      return isConditionalBranch(*test->user_back()) ? test->user_back() : nullptr;
  return nullptr;
}

} // namespace

NewGuards::NewGuards(Module &slice) : slice(slice) {
  append_range(earlierCalls, findCallsOf(slice, openmp::threadIdInBlock));
}

SmallVector<Instruction *> NewGuards::find() const {
  SmallPtrSet<const Value *, 8> earlier(earlierCalls.begin(), earlierCalls.end());
  SmallVector<Instruction *> guards;
  for (CallInst *call : findCallsOf(slice, openmp::threadIdInBlock))
    if (Instruction *guard = earlier.contains(call) ? nullptr : guardOf(*call))
      guards.push_back(guard);
  return guards;
}

Instruction *guardBefore(BasicBlock &block) {
  BasicBlock *before = block.getSinglePredecessor();
  if (!before || !isConditionalBranch(*before->getTerminator()))
    return nullptr;
  Instruction *guard = before->getTerminator();
  auto *test = dyn_cast<ICmpInst>(guard->getOperand(0));
  return test && test->getPredicate() == ICmpInst::ICMP_EQ &&
                 isCallOf(*test->getOperand(0), openmp::threadIdInBlock) &&
                 match(test->getOperand(1), PatternMatch::m_Zero()) &&
                 guard->getSuccessor(0) == &block &&
                 guard->getSuccessor(1) == block.getSingleSuccessor()
             ? guard
             : nullptr;
}

} // namespace offlink::workarounds
