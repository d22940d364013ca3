// A `lastprivate` value takes two steps: the thread with a chunk's last iteration writes it to the
// team's variable, and the team with the last chunk copies that out. In an SPMD kernel every thread
// runs the team's code, and clang gives each a variable of its own, so all but one thread copy out
// what nobody wrote. Here the region gets the first thread's variable, and only that thread copies
// out.

#include "workarounds/clang/Repairs.h"

#include "common/ir/Accesses.h"
#include "common/ir/Calls.h"
#include "common/ir/Captures.h"
#include "common/ir/OpenMPKernel.h"
#include "workarounds/clang/Globalize.h"
#include "workarounds/runtime/LastIteration.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// The edges that only the team with the loop's last iteration takes.
SmallVector<BasicBlockEdge> findCopyOuts(CallInst &loop) {
  SmallVector<BasicBlockEdge> edges;
  for (LoadInst *isLast : findReadsOfIsLast(loop))
    for (User *user : isLast->users())
      if (auto *test = dyn_cast<ICmpInst>(user); test && test->isEquality()) {
        Instruction *branch = test->getParent()->getTerminator();
        if (branch->getNumSuccessors() == 2 && is_contained(test->users(), branch))
          edges.emplace_back(test->getParent(),
                             branch->getSuccessor(test->getPredicate() == ICmpInst::ICMP_EQ));
      }
  return edges;
}

/// Whether all threads of an SPMD kernel run it, outside any parallel region.
bool isRunByWholeTeam(const Function &function) {
  SmallPtrSet<const Function *, 4> seen;
  const Function *outer = &function;
  while (!outer->hasFnAttribute(openmp::kernelAttribute)) {
    const auto *call = outer->hasOneUse() ? dyn_cast<CallInst>(outer->user_back()) : nullptr;
    if (!call || call->getCalledFunction() != outer || !seen.insert(outer).second)
      return false;
    outer = call->getCaller();
  }
  return isSpmdKernel(*outer);
}

bool isForNvidia(const IRBuilder<> &builder) {
  return Triple(builder.GetInsertBlock()->getModule()->getTargetTriple()).isNVPTX();
}

Value *isFirstThread(IRBuilder<> &builder) {
  Intrinsic::ID thread = isForNvidia(builder) ? Intrinsic::ID(Intrinsic::nvvm_read_ptx_sreg_tid_x)
                                              : Intrinsic::ID(Intrinsic::amdgcn_workitem_id_x);
  return builder.CreateIsNull(builder.CreateIntrinsic(builder.getInt32Ty(), thread, {}));
}

void waitForWorkGroup(IRBuilder<> &builder) {
  if (isForNvidia(builder)) {
    FunctionCallee barrier = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
        openmp::spmdBarrier, builder.getVoidTy(), builder.getPtrTy(), builder.getInt32Ty());
    builder.CreateCall(barrier, {Constant::getNullValue(builder.getPtrTy()), builder.getInt32(0)})
        ->setConvergent();
    return;
  }
  SyncScope::ID workGroup = builder.getContext().getOrInsertSyncScopeID("workgroup");
  builder.CreateFence(AtomicOrdering::Release, workGroup);
  builder.CreateIntrinsic(builder.getVoidTy(), Intrinsic::amdgcn_s_barrier, {});
  builder.CreateFence(AtomicOrdering::Acquire, workGroup);
}

/// Returns the address that the first thread got. It passes through LDS, where the other threads
/// write beside it, atomically so as not to race.
Value *shareAddress(Instruction &variable) {
  IRBuilder<> builder(variable.getNextNode());
  Type *pair = ArrayType::get(variable.getType(), 2);
  auto *slots =
      new GlobalVariable(*variable.getModule(), pair, /*isConstant=*/false,
                         GlobalValue::InternalLinkage, PoisonValue::get(pair), "lastprivate",
                         nullptr, GlobalValue::NotThreadLocal, AMDGPUAS::LOCAL_ADDRESS);
  Value *own = builder.CreateZExt(builder.CreateNot(isFirstThread(builder)), builder.getInt32Ty());
  builder
      .CreateAtomicRMW(AtomicRMWInst::Xchg, builder.CreateGEP(variable.getType(), slots, own),
                       &variable, MaybeAlign(), AtomicOrdering::Monotonic)
      ->setVolatile(true);
  waitForWorkGroup(builder);
  return builder.CreateLoad(variable.getType(), slots, /*isVolatile=*/true);
}

/// A store that hands a `lastprivate` variable to a region, and that variable.
using Handovers = SetVector<std::pair<StoreInst *, Instruction *>>;

Handovers findHandovers(Function &team, ArrayRef<CallInst *> loops) {
  SmallVector<BasicBlockEdge> copyOuts;
  for (CallInst *loop : loops)
    append_range(copyOuts, findCopyOuts(*loop));
  if (copyOuts.empty() || !isRunByWholeTeam(team))
    return {};
  DominatorTree tree(team);
  auto isCopyOut = [&](const Use *use) {
    const auto *access = cast<Instruction>(use->getUser());
    return !isCallOf(*access, openmp::freeShared) && !access->isLifetimeStartOrEnd() &&
           any_of(copyOuts, [&](const BasicBlockEdge &edge) {
             return tree.dominates(edge, access->getParent());
           });
  };
  SmallVector<Capture> captures = findCaptures(team);
  Handovers handovers;
  for (Instruction &variable : instructions(team)) {
    if (!isa<AllocaInst>(variable) && !isCallOf(variable, openmp::allocateShared))
      continue;
    if (SmallVector<Use *> uses = findUsesThroughLocals(variable); any_of(uses, isCopyOut))
      for (const Capture &capture : captures)
        if (is_contained(uses, &capture.store->getOperandUse(0)))
          handovers.insert({capture.store, &variable});
  }
  return handovers;
}

/// The other threads learn that their team does not have the last iteration.
void copyOutByFirstThread(CallInst &loop) {
  for (LoadInst *isLast : findReadsOfIsLast(loop)) {
    SmallVector<Use *> uses(make_pointer_range(isLast->uses()));
    IRBuilder<> builder(isLast->getNextNode());
    Value *own = builder.CreateSelect(isFirstThread(builder), isLast,
                                      Constant::getNullValue(isLast->getType()));
    for (Use *use : uses)
      use->set(own);
  }
}

Outcome shareVariables(Function &team) {
  SmallVector<CallInst *> loops = findStaticLoops(team, openmp::distributeLoopPrefix);
  Handovers handovers = findHandovers(team, loops);
  if (handovers.empty())
    return {};
  // No other thread can reach a variable on the stack.
  SetVector<Value *> onStack;
  for (Instruction *variable : make_second_range(handovers))
    if (isa<AllocaInst>(variable))
      onStack.insert(variable);
  Flattener flattener;
  Outcome outcome = globalize(onStack.getArrayRef(), *team.getParent(), flattener);
  for (auto [capture, variable] : onStack.empty() ? handovers : findHandovers(team, loops))
    capture->setOperand(0, shareAddress(*variable));
  for (CallInst *loop : loops)
    copyOutByFirstThread(*loop);
  return outcome |= {Outcome::Applied};
}

} // namespace

Outcome shareTeamsLastPrivates(Module &input) {
  Outcome outcome;
  if (input.getModuleFlag(openmp::deviceModuleFlag))
    for (Function &function : input)
      outcome |= shareVariables(function);
  return outcome;
}

} // namespace offlink::workarounds
