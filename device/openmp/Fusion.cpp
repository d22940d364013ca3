// Clang deals chunks as long as a work-group out to the teams in turn, and starts a parallel region
// for each, in which every thread gets one iteration:
//
//     for (lower = team * size; lower <= end; lower += teams * size)
//       parallel for (i = lower + thread; i <= min(lower + size - 1, end); i += size)
//
// Fused, a team starts one region for all its chunks, whose loop steps by `teams * size`. Each
// iteration keeps its team and its thread, and barriers and reductions run once.
//
// Only kernels that clang emits as SPMD are fused. They hold nothing but the one construct, whereas
// the code around a generic kernel's loop may depend on its chunks in any way.
//
// Fusing needs chunks as long as the region's team. With `num_threads` or `if` that may be smaller
// than the work-group. The program has named no chunk size, so it is ours to lower, provided that
// all teams agree on it. The compile step often puts the kernel's thread limit in its
// place, which looks like a `dist_schedule` clause. That is lowered only where the program cannot
// tell.

#include "device/openmp/Fusion.h"

#include "common/ir/Calls.h"
#include "common/ir/Captures.h"
#include "common/ir/OpenMPKernel.h"
#include "common/ir/RuntimeMark.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace offlink::device {
namespace {

constexpr StringLiteral unknownShape = "a distribute parallel for whose code has an unknown shape";

constexpr unsigned lowerParameter = openmp::firstCapturedParameter,
                   upperParameter = lowerParameter + 1;

bool isWorkGroupSize(Value *chunk) {
  return isCallOf(*withoutResizing(chunk), openmp::threadsInBlock);
}

bool revealsThread(const Value &operand) {
  const Value *object = operand.getType()->isPointerTy() ? getUnderlyingObject(&operand) : &operand;
  const auto *function = dyn_cast<Function>(object);
  if (!function)
    return isa<GlobalValue>(object) &&
           object->getType()->getPointerAddressSpace() == AMDGPUAS::LOCAL_ADDRESS;
  StringRef name = function->getName();
  if (isMarkedAsRuntime(*function))
    return !name.starts_with(openmp::entryPointPrefix);
  if (function->isIntrinsic())
    return function->isConvergent() || name.starts_with("llvm.amdgcn.work") ||
           name.starts_with("llvm.amdgcn.mbcnt");
  return function->isDeclaration();
}

/// Whether the region, or anything that it calls, may learn which team or thread runs it.
bool mayTellThreadsApart(Function &region) {
  SmallSetVector<Function *, 8> reached;
  reached.insert(&region);
  for (size_t next = 0; next < reached.size(); ++next)
    for (Instruction &instruction : instructions(*reached[next])) {
      if (auto *call = dyn_cast<CallBase>(&instruction);
          call && !isa<Function>(call->getCalledOperand()))
        return true;
      for (Value *operand : instruction.operands()) {
        if (revealsThread(*operand))
          return true;
        if (auto *function = dyn_cast<Function>(operand); function && !isMarkedAsRuntime(*function))
          reached.insert(function);
      }
    }
  return false;
}

/// With a team size of its own choice, a program also knows which iterations share a thread.
bool mayChangeChunk(const StaticLoop &teams, const CallInst &fork, Function &region) {
  if (isWorkGroupSize(teams.chunk()))
    return true;
  int64_t limit = threadLimitOf(*fork.getFunction());
  Value *threads = fork.getArgOperand(openmp::forkThreadCount);
  return limit > 1 && match(teams.chunk(), m_SpecificInt(limit)) &&
         match(fork.getArgOperand(openmp::forkIfClause), m_One()) &&
         (match(threads, m_AllOnes()) || match(threads, m_SpecificInt(limit))) &&
         !mayTellThreadsApart(region);
}

/// Whether the kernel's arguments alone decide the value, in a few steps.
bool isSameInAllTeams(const Value *value, unsigned steps = 6) {
  if (const auto *argument = dyn_cast<Argument>(value))
    return argument->getParent()->hasFnAttribute(openmp::kernelAttribute);
  if (!isa<CastInst, CmpInst, BinaryOperator>(value))
    return isa<ConstantInt>(value);
  const auto *step = cast<Instruction>(value);
  return steps > 0 && isSafeToSpeculativelyExecute(step) &&
         all_of(step->operands(), [&](Value *from) { return isSameInAllTeams(from, steps - 1); });
}

Value *recompute(Value *value, IRBuilder<> &builder) {
  if (!isa<Instruction>(value))
    return value;
  Instruction *copy = cast<Instruction>(value)->clone();
  for (llvm::Use &operand : copy->operands())
    operand.set(recompute(operand, builder));
  copy->dropPoisonGeneratingFlags();
  return builder.Insert(copy);
}

/// The size that the region asks for. The runtime cuts it down to the work-group's.
void askForTeamSize(const StaticLoop &teams, const CallInst &fork) {
  IRBuilder<> builder(teams.start);
  Value *requested = recompute(fork.getArgOperand(openmp::forkThreadCount), builder);
  Value *isParallel = recompute(fork.getArgOperand(openmp::forkIfClause), builder);
  Value *size =
      builder.CreateSelect(builder.CreateIsNotNull(isParallel), requested, builder.getInt32(1));
  teams.start->setArgOperand(openmp::loopChunk, builder.CreateSExt(size, teams.chunk()->getType()));
}

bool onlyStartsRegion(const Loop &chunks, const CallInst &fork) {
  for (const BasicBlock *block : chunks.blocks())
    for (const Instruction &instruction : *block) {
      const auto *store = dyn_cast<StoreInst>(&instruction);
      if (store ? !isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand()))
                : instruction.mayHaveSideEffects() && &instruction != &fork &&
                      !isAssumeLikeIntrinsic(&instruction))
        return false;
    }
  return chunks.isInnermost() && chunks.getLoopLatch() &&
         chunks.getExitingBlock() == chunks.getLoopLatch() &&
         chunks.getLoopLatch()->getTerminator()->getNumSuccessors() == 2;
}

/// Null unless there is exactly one, inside the loop.
StoreInst *findCapture(const Loop &chunks, unsigned parameter) {
  SmallVector<Capture> captures = findCaptures(*chunks.getHeader()->getParent());
  erase_if(captures, [&](const Capture &capture) {
    return !capture.parameter || capture.parameter->getArgNo() != parameter;
  });
  return captures.size() == 1 && chunks.contains(captures.front().store) ? captures.front().store
                                                                         : nullptr;
}

bool startsAt(StoreInst &capture, const Loop &chunks, const Value *first) {
  auto *bound = dyn_cast<IntToPtrInst>(capture.getValueOperand());
  auto *phi = bound ? dyn_cast<PHINode>(withoutResizing(bound->getOperand(0))) : nullptr;
  return phi && phi->getParent() == chunks.getHeader() && chunks.getLoopPredecessor() &&
         withoutResizing(phi->getIncomingValueForBlock(chunks.getLoopPredecessor())) == first;
}

void passToRegion(Value *bound, StoreInst &capture) {
  IRBuilder<> builder(&capture);
  capture.setOperand(0, builder.CreateIntToPtr(builder.CreateZExt(bound, builder.getInt64Ty()),
                                               builder.getPtrTy()));
}

bool asksWhoIsLast(const StaticLoop &loop) {
  Value *flag = loop.start->getArgOperand(openmp::loopIsLast)->stripPointerCasts();
  return any_of(instructions(*loop.start->getFunction()), [&](const Instruction &instruction) {
    return isa<LoadInst>(instruction) && instruction.getOperand(0)->stripPointerCasts() == flag;
  });
}

} // namespace

StringRef fuseWithInnerLoop(const StaticLoop &teams, const StaticLoops &all) {
  Function &function = *teams.start->getFunction();
  SmallVector<CallInst *> forks = findRuntimeCalls(function, openmp::EntryPoint::Forks);
  if (!teams.hasSchedule(openmp::Schedule::TeamChunks) || forks.empty())
    return "";
  // With -g the kernel's body may be a function of its own. Clang gives no other loop this chunk.
  if (!isSpmdKernel(function) && !isWorkGroupSize(teams.chunk()))
    return "a dist_schedule clause in a generic kernel";
  CallInst &fork = *forks.front();
  auto *region = dyn_cast<Function>(fork.getArgOperand(openmp::forkRegion));
  if (!region || !mayChangeChunk(teams, fork, *region))
    return "a dist_schedule clause with a chunk size, or a chunk size that the compile step has "
           "fixed";
  if (forks.size() != 1 || all.lookup(&function).size() != 1 ||
      !isa<ConstantPointerNull>(fork.getArgOperand(openmp::forkWrapper)) ||
      !region->hasLocalLinkage() || !region->hasOneUse() || region->arg_size() <= upperParameter)
    return unknownShape;
  auto inner = all.find(region);
  if (inner == all.end() || inner->second.size() != 1 || !inner->second.front().hasUnitChunks())
    return "a schedule clause other than (static, 1)";
  for (unsigned clause : {openmp::forkIfClause, openmp::forkThreadCount})
    if (!isSameInAllTeams(fork.getArgOperand(clause)))
      return "a num_threads or if clause that may differ between teams";

  const StaticLoop &threads = inner->second.front();
  DominatorTree tree(function);
  LoopInfo loops(tree);
  Loop *chunks = loops.getLoopFor(fork.getParent());
  if (!chunks || !chunks->isOutermost() || chunks->contains(teams.start) ||
      !tree.dominates(teams.start, &fork) || !onlyStartsRegion(*chunks, fork))
    return unknownShape;
  StoreInst *lower = findCapture(*chunks, lowerParameter),
            *upper = findCapture(*chunks, upperParameter);
  if (!lower || !upper || !startsAt(*lower, *chunks, teams.lower) ||
      withoutResizing(threads.begin) != region->getArg(lowerParameter) ||
      withoutResizing(threads.end) != region->getArg(upperParameter))
    return unknownShape;

  askForTeamSize(teams, fork);
  passToRegion(teams.begin, *lower);
  passToRegion(teams.end, *upper);
  runOnlyOnce(*chunks);
  // A team without a chunk may as well start the region, and save the test.
  if (!asksWhoIsLast(teams)) {
    teams.lower->replaceAllUsesWith(teams.begin);
    teams.upper->replaceAllUsesWith(teams.end);
  }
  for (const StaticLoop *loop : {&teams, &threads})
    loop->start->setArgOperand(openmp::loopIncrement,
                               ConstantInt::get(loop->end->getType(), openmp::fusedIncrement));
  return "";
}

} // namespace offlink::device
