#include "device/openmp/StaticLoop.h"

#include "common/ir/RuntimeMark.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace offlink::device {
namespace {

constexpr unsigned bounds[] = {openmp::loopLower, openmp::loopUpper, openmp::loopStride};

AllocaInst *variableOf(const CallInst &start, unsigned bound) {
  return dyn_cast<AllocaInst>(start.getArgOperand(bound)->stripPointerCasts());
}

StaticLoop passCopies(CallInst &start) {
  IRBuilder<> entry(&start.getFunction()->getEntryBlock().front()), before(&start),
      after(start.getNextNode());
  Type *count = start.getArgOperand(openmp::loopIncrement)->getType();
  SmallVector<Value *, 3> given, answers;
  for (unsigned bound : bounds) {
    AllocaInst *variable = variableOf(start, bound), *copy = entry.CreateAlloca(count);
    Value *value = before.CreateLoad(count, variable);
    given.push_back(before.CreateStore(value, copy));
    start.setArgOperand(bound, before.CreateAddrSpaceCast(copy, before.getPtrTy()));
    after.CreateStore(answers.emplace_back(after.CreateLoad(count, copy)), variable);
  }
  bool isOverTeams = start.getCalledFunction()->getName().starts_with(openmp::distributeLoopPrefix);
  return {&start, isOverTeams, given[0], given[1], answers[0], answers[1], answers[2]};
}

/// LLVM promotes only a variable that is accessed in its own address space.
void bypassCasts(AllocaInst &variable) {
  for (User *user : to_vector(variable.users())) {
    auto *flat = dyn_cast<AddrSpaceCastInst>(user);
    if (!flat)
      continue;
    for (llvm::Use &use : make_early_inc_range(flat->uses())) {
      auto *access = cast<Instruction>(use.getUser());
      if (access->isLifetimeStartOrEnd())
        access->eraseFromParent();
      else if (isa<LoadInst>(access) || (isa<StoreInst>(access) && use.getOperandNo() == 1))
        use.set(&variable);
    }
    if (flat->use_empty())
      flat->eraseFromParent();
  }
}

} // namespace

bool StaticLoop::hasSchedule(openmp::Schedule schedule) const {
  const auto *number = dyn_cast<ConstantInt>(start->getArgOperand(openmp::loopSchedule));
  return number && static_cast<openmp::Schedule>(number->getZExtValue()) == schedule;
}

bool StaticLoop::hasUnitChunks() const {
  return !isOverTeams && match(chunk(), m_One()) &&
         (hasSchedule(openmp::Schedule::StaticChunks) ||
          hasSchedule(openmp::Schedule::AllThreadsInTurn));
}

bool StaticLoop::isFused() const {
  return hasSchedule(openmp::Schedule::AllThreadsInTurn) ||
         match(start->getArgOperand(openmp::loopIncrement), m_SpecificInt(openmp::fusedIncrement));
}

SmallVector<StaticLoop, 2> exposeStaticLoops(Function &function) {
  SmallVector<StaticLoop, 2> loops;
  SmallSetVector<AllocaInst *, 8> variables;
  for (CallInst *start : findRuntimeCalls(function, openmp::EntryPoint::StartsStaticLoop)) {
    if (!all_of(bounds, [&](unsigned bound) { return variableOf(*start, bound); }))
      continue;
    for (unsigned bound : bounds)
      variables.insert(variableOf(*start, bound));
    loops.push_back(passCopies(*start));
  }
  if (loops.empty())
    return loops;
  for (AllocaInst *variable : variables)
    bypassCasts(*variable);
  variables.remove_if([](const AllocaInst *variable) { return !isAllocaPromotable(variable); });
  DominatorTree tree(function);
  PromoteMemToReg(variables.getArrayRef(), tree);
  // Promotion has replaced the loads, so until now their stores stood for them.
  for (StaticLoop &loop : loops)
    for (Value **given : {&loop.begin, &loop.end})
      *given = cast<StoreInst>(*given)->getValueOperand();
  return loops;
}

void runOnlyOnce(const Loop &loop) {
  BasicBlock *latch = loop.getLoopLatch();
  Instruction *branch = latch->getTerminator();
  BasicBlock *exit = branch->getSuccessor(branch->getSuccessor(0) == loop.getHeader());
  loop.getHeader()->removePredecessor(latch);
  IRBuilder<>(branch).CreateBr(exit);
  branch->eraseFromParent();
}

Value *withoutResizing(Value *value) {
  while (isa<ZExtInst, SExtInst, TruncInst, FreezeInst>(value))
    value = cast<Instruction>(value)->getOperand(0);
  return value;
}

} // namespace offlink::device
