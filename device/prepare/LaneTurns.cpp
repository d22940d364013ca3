// A lane that waits for a lock stalls its wave, and so the lane of that wave which holds the lock.
// So the code from an acquisition to its release goes into a loop that the whole wave goes round:
//
//   for (each active lane)
//     if (it is this one) { acquire; ...; release; }
//
// Clang does that for critical sections. Flang does not, and neither does it for locks.
#include "device/prepare/LaneTurns.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Calls.h"
#include "device/prepare/Sections.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace offlink::device {
namespace {

constexpr StringLiteral doneMark = "offlink-lock";

bool isCritical(const Instruction &at) {
  return is_contained({"__kmpc_critical", "__kmpc_critical_with_hint"}, calleeOf(at));
}
bool acquires(const Instruction &at) {
  return isCritical(at) || is_contained({"omp_set_lock", "omp_set_nest_lock"}, calleeOf(at));
}
bool tries(const Instruction &at) {
  return is_contained({"omp_test_lock", "omp_test_nest_lock"}, calleeOf(at));
}
bool releases(const Instruction &at) {
  return is_contained({"__kmpc_end_critical", "omp_unset_lock", "omp_unset_nest_lock"},
                      calleeOf(at));
}

/// Lanes that take turns can neither meet at a barrier nor leave the function.
bool forbidsTurns(const Instruction &at) {
  const openmp::EntryPoint *entry = openmp::EntryPoint::find(calleeOf(at));
  return isa<ReturnInst>(at) || (entry && entry->is(openmp::EntryPoint::WaitsForTeam));
}

/// Follows each path from `entry` until it holds no lock. `held` counts those taken by trying.
std::optional<Section> findLockedSection(BasicBlock &before, BasicBlock &entry, int held) {
  Section found;
  found.blocks.insert(&entry);
  DenseMap<BasicBlock *, int> heldAtStart = {{&entry, held}};
  for (size_t next = 0; next < found.blocks.size(); ++next) {
    BasicBlock *block = found.blocks[next];
    held = heldAtStart.at(block);
    auto last = find_if(*block, [&](const Instruction &at) {
      held += acquires(at);
      return forbidsTurns(at) || (releases(at) && --held == 0);
    });
    if (block == &before || (last != block->end() && forbidsTurns(*last)))
      return std::nullopt;
    if (last != block->end()) {
      block->splitBasicBlock(last->getNextNode());
      found.ends.push_back(block);
      continue;
    }
    for (BasicBlock *successor : successors(block))
      if (found.blocks.insert(successor))
        heldAtStart[successor] = held;
  }
  return found;
}

/// A loop that tries a lock until it gets it acquires that lock. Returns the loop's way in.
Instruction *findStartOfRetries(CallInst &attempt) {
  DominatorTree tree(*attempt.getFunction());
  LoopInfo loops(tree);
  const Loop *loop = loops.getLoopFor(attempt.getParent());
  auto hasRelease = [](const BasicBlock *block) { return any_of(*block, releases); };
  if (!loop || any_of(loop->blocks(), hasRelease) || !loop->getLoopPredecessor())
    return nullptr;
  // The optimiser may have moved the first attempt in front of the loop.
  BasicBlock *before = loop->getLoopPredecessor();
  for (BasicBlock *block : {before, before->getSinglePredecessor()})
    if (block)
      if (auto first = find_if(*block, tries); first != block->end())
        return &*first;
  return SplitEdge(before, loop->getHeader())->getTerminator();
}

CallInst *callRuntime(IRBuilder<> &builder, StringRef name, Type *result,
                      ArrayRef<Value *> arguments = {}) {
  auto types = to_vector(map_range(arguments, std::mem_fn(&Value::getType)));
  CallInst *call = builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                                          name, FunctionType::get(result, types, false)),
                                      arguments);
  call->setConvergent();
  return call;
}

void addTurns(CallInst &acquisition) {
  Instruction *start = tries(acquisition) ? findStartOfRetries(acquisition) : &acquisition;
  if (!start)
    return;
  BasicBlock *before = start->getParent(), *entry = before->splitBasicBlock(start);
  std::optional<Section> section = findLockedSection(*before, *entry, tries(acquisition));
  if (!section)
    return;
  closeSideEntries(*section);

  Function &function = *before->getParent();
  auto addBlock = [&] { return BasicBlock::Create(function.getContext(), "", &function); };
  BasicBlock *turn = addBlock(), *latch = addBlock(), *exit = addBlock(), *never = addBlock();
  IRBuilder<> builder(before->getTerminator());
  builder.SetCurrentDebugLocation(acquisition.getDebugLoc());
  Value *lanes = callRuntime(builder, openmp::activeLanes, builder.getInt64Ty());
  Value *thread = callRuntime(builder, openmp::threadIdInBlock, builder.getInt32Ty());
  Value *lane =
      builder.CreateURem(thread, callRuntime(builder, openmp::waveSize, builder.getInt32Ty()));
  Value *ownBit =
      builder.CreateShl(builder.getInt64(1), builder.CreateZExt(lane, lanes->getType()));
  before->getTerminator()->setSuccessor(0, turn);

  builder.SetInsertPoint(turn);
  PHINode *waiting = builder.CreatePHI(lanes->getType(), 2);
  Value *lowestBit = builder.CreateAnd(waiting, builder.CreateNeg(waiting));
  builder.CreateCondBr(builder.CreateICmpEQ(lowestBit, ownBit), section->blocks.front(), latch);

  builder.SetInsertPoint(latch);
  callRuntime(builder, openmp::syncLanes, builder.getVoidTy(), lanes);
  Value *others = builder.CreateXor(waiting, lowestBit);
  builder.CreateCondBr(builder.CreateIsNull(others), exit, turn);
  waiting->addIncoming(lanes, before);
  waiting->addIncoming(others, latch);

  IRBuilder<>(never).CreateUnreachable();
  resumeAfterLoop(*section, {before, latch, exit}, *never);
}

} // namespace

void lockOneLaneAtATime(Module &input) {
  if (!input.getModuleFlag(openmp::deviceModuleFlag))
    return;
  for (Function &function : input) {
    if (none_of(instructions(function), releases))
      continue;
    bool isFromClang = any_of(instructions(function), [](const Instruction &at) {
      return calleeOf(at) == openmp::syncLanes;
    });
    auto isLeft = [&](const Instruction &at) {
      return (acquires(at) || tries(at)) && !(isFromClang && isCritical(at)) &&
             !cast<CallInst>(at).hasFnAttr(doneMark);
    };
    // Copying a section may add calls.
    for (auto next = find_if(instructions(function), isLeft); next != inst_end(function);
         next = find_if(instructions(function), isLeft)) {
      auto &acquisition = cast<CallInst>(*next);
      acquisition.addFnAttr(Attribute::get(input.getContext(), doneMark));
      addTurns(acquisition);
    }
  }
}

} // namespace offlink::device
