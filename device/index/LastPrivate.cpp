// A `lastprivate` value takes two steps: the thread with a chunk's last iteration writes it to the
// team's variable, and the team with the last chunk copies that out. In an SPMD kernel every thread
// runs the team's code, and clang gives each a variable of its own, so all but one thread copy out
// what nobody wrote. Here the region gets the first thread's variable, and only that thread copies
// out.
//
// LLVM's runtime also errs about who has the last iteration, if the loop is unsigned or a chunk
// does not start at a multiple of its size. That is worked out again from the bounds that it
// returns.
#include "device/index/LastPrivate.h"
#include "common/abi/OpenMP.h"
#include "common/ir/Captures.h"
#include "device/index/OpenMPKernel.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace offlink::device {
namespace {

bool calls(const Value &value, StringRef start) {
  const auto *call = dyn_cast<CallInst>(&value);
  return call && call->getCalledFunction() &&
         call->getCalledFunction()->getName().starts_with(start);
}

/// The users of an address, and of those derived from it. Unoptimised code keeps such an address in
/// a local variable, whose loads then stand for it.
SetVector<Instruction *> accessesOf(Value &address) {
  SetVector<Instruction *> accesses;
  SetVector<Value *> aliases;
  aliases.insert(&address);
  for (size_t next = 0; next < aliases.size(); ++next)
    for (User *user : aliases[next]->users()) {
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(user))
        aliases.insert(user);
      else if (auto *access = dyn_cast<Instruction>(user))
        accesses.insert(access);
      if (auto *store = dyn_cast<StoreInst>(user);
          store && store->getValueOperand() == aliases[next] &&
          isa<AllocaInst>(store->getPointerOperand()->stripPointerCasts()))
        for (User *reader : store->getPointerOperand()->users())
          if (isa<LoadInst>(reader))
            aliases.insert(reader);
    }
  return accesses;
}

/// The edges that only the team with the loop's last iteration takes.
SmallVector<BasicBlockEdge> findCopyOuts(CallInst &loop) {
  SmallVector<BasicBlockEdge> edges;
  for (Instruction *isLast :
       accessesOf(*loop.getArgOperand(openmp::loopIsLast)->stripPointerCasts()))
    for (User *user : isLast->users())
      if (auto *test = dyn_cast<ICmpInst>(user);
          test && isa<LoadInst>(isLast) && test->isEquality()) {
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
  return settingOf(*outer, openmp::KernelSetting::ExecutionMode) == omp::OMP_TGT_EXEC_MODE_SPMD;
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

/// The caller's chunks start at `first`, `first + stride` and so on, and are equally long.
void recomputeIsLast(CallInst &loop, bool onlyFirstThread) {
  Value *flag = loop.getArgOperand(openmp::loopIsLast);
  if (none_of(accessesOf(*flag->stripPointerCasts()), IsaPred<LoadInst>))
    return;
  IRBuilder<> builder(&loop);
  auto read = [&](unsigned parameter) {
    return builder.CreateLoad(loop.getArgOperand(openmp::loopIncrement)->getType(),
                              loop.getArgOperand(parameter));
  };
  Value *end = read(openmp::loopUpper);
  builder.SetInsertPoint(loop.getNextNode());
  Value *first = read(openmp::loopLower), *last = read(openmp::loopUpper);
  Value *stride = builder.CreateBinaryIntrinsic(Intrinsic::umax, read(openmp::loopStride),
                                                ConstantInt::get(end->getType(), 1));
  Value *inChunk = builder.CreateURem(builder.CreateSub(end, first), stride);
  Value *startsInside = builder.CreateICmpULE(first, end);
  Value *reachesEnd = builder.CreateICmpULE(builder.CreateAdd(first, inChunk), last);
  Value *isLast = builder.CreateAnd(startsInside, reachesEnd);
  if (onlyFirstThread)
    isLast = builder.CreateAnd(isLast, isFirstThread(builder));
  builder.CreateStore(builder.CreateZExt(isLast, builder.getInt32Ty()), flag);
}

/// Returns whether the regions now have the first thread's variables.
bool shareVariables(Function &team, ArrayRef<CallInst *> loops) {
  SmallVector<BasicBlockEdge> copyOuts;
  for (CallInst *loop : loops)
    append_range(copyOuts, findCopyOuts(*loop));
  if (copyOuts.empty() || !isRunByWholeTeam(team))
    return false;
  DominatorTree tree(team);
  auto isCopyOut = [&](const Instruction *access) {
    return !calls(*access, openmp::freeShared) && !access->isLifetimeStartOrEnd() &&
           any_of(copyOuts, [&](const BasicBlockEdge &edge) {
             return tree.dominates(edge, access->getParent());
           });
  };
  SmallVector<Capture> captures = findCaptures(team);
  SetVector<std::pair<StoreInst *, Instruction *>> handovers;
  for (Instruction &variable : instructions(team)) {
    if (!isa<AllocaInst>(variable) && !calls(variable, openmp::allocateShared))
      continue;
    if (SetVector<Instruction *> accesses = accessesOf(variable); any_of(accesses, isCopyOut))
      for (const Capture &capture : captures)
        if (accesses.contains(capture.store))
          handovers.insert({capture.store, &variable});
  }
  // No other thread can reach a variable on the stack.
  if (any_of(make_second_range(handovers), IsaPred<AllocaInst>))
    return false;
  for (auto [capture, variable] : handovers)
    capture->setOperand(0, shareAddress(*variable));
  return !handovers.empty();
}

SmallVector<CallInst *> findLoops(Function &function, StringRef prefix) {
  SmallVector<CallInst *> loops;
  for (Instruction &instruction : instructions(function))
    if (calls(instruction, prefix) &&
        cast<CallInst>(instruction).arg_size() > openmp::loopIncrement)
      loops.push_back(cast<CallInst>(&instruction));
  return loops;
}

} // namespace

void repairLastPrivates(Module &input) {
  if (!input.getModuleFlag(openmp::deviceModuleFlag))
    return;
  for (Function &function : input) {
    SmallVector<CallInst *> teamLoops = findLoops(function, openmp::distributeLoopPrefix);
    bool isShared = shareVariables(function, teamLoops);
    for (CallInst *loop : teamLoops)
      recomputeIsLast(*loop, isShared);
    for (CallInst *loop : findLoops(function, openmp::staticLoopPrefix))
      recomputeIsLast(*loop, /*onlyFirstThread=*/false);
  }
}

} // namespace offlink::device
