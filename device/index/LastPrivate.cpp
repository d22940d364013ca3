// A `lastprivate` value takes two steps: the thread with a chunk's last iteration writes it to the
// team's variable, and the team with the last chunk copies that out. In an SPMD kernel every thread
// runs the team's code, and clang gives each a variable of its own, so all but one thread copy out
// what nobody wrote. Here the team gets one variable, in LDS.
//
// The runtime also errs about who has the last iteration, if the loop is unsigned or a chunk does
// not start at a multiple of its size. That is worked out again from the bounds that it returns.
#include "device/index/LastPrivate.h"
#include "common/abi/OpenMP.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::device {
namespace {

constexpr uint64_t largestShared = 4096;

bool calls(const User &user, StringRef start) {
  const auto *call = dyn_cast<CallInst>(&user);
  return call && call->getCalledFunction() &&
         call->getCalledFunction()->getName().starts_with(start);
}

bool startsLoop(const Instruction &instruction, StringRef prefix) {
  return calls(instruction, prefix) &&
         cast<CallInst>(instruction).arg_size() > openmp::loopIncrement;
}

/// The users of an address, and of those derived from it.
SmallVector<Instruction *> accessesOf(Value &address) {
  SmallVector<Instruction *> accesses;
  for (User *user : address.users())
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(user))
      append_range(accesses, accessesOf(*user));
    else if (auto *access = dyn_cast<Instruction>(user))
      accesses.push_back(access);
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

/// A constructor or destructor would run once for each thread, so such an object is left alone.
bool isPlainLastPrivate(CallInst &variable, ArrayRef<BasicBlockEdge> copyOuts,
                        const DominatorTree &tree) {
  const auto *bytes = dyn_cast<ConstantInt>(variable.getArgOperand(0));
  SmallVector<Instruction *> accesses = accessesOf(variable);
  erase_if(accesses, [](const Instruction *access) { return calls(*access, openmp::freeShared); });
  auto isCopiedOut = [&](const Instruction *access) {
    return any_of(copyOuts, [&](const BasicBlockEdge &edge) {
      return tree.dominates(edge, access->getParent());
    });
  };
  return bytes && bytes->getZExtValue() <= largestShared && any_of(accesses, isCopiedOut) &&
         all_of(accesses, IsaPred<LoadInst, StoreInst, MemIntrinsic>);
}

void moveToLds(CallInst &variable) {
  Type *bytes = ArrayType::get(Type::getInt8Ty(variable.getContext()),
                               cast<ConstantInt>(variable.getArgOperand(0))->getZExtValue());
  auto *shared =
      new GlobalVariable(*variable.getModule(), bytes, /*isConstant=*/false,
                         GlobalValue::InternalLinkage, PoisonValue::get(bytes), "lastprivate",
                         nullptr, GlobalValue::NotThreadLocal, AMDGPUAS::LOCAL_ADDRESS);
  shared->setAlignment(Align(openmp::heapAlignment));
  for (Instruction *access : accessesOf(variable))
    if (calls(*access, openmp::freeShared))
      access->eraseFromParent();
  variable.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(shared, variable.getType()));
  variable.eraseFromParent();
}

/// The caller's chunks start at `first`, `first + stride` and so on, and are equally long.
void recomputeIsLast(CallInst &loop) {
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
  builder.CreateStore(
      builder.CreateZExt(builder.CreateAnd(startsInside, reachesEnd), builder.getInt32Ty()), flag);
}

void shareVariables(Function &team) {
  SmallVector<BasicBlockEdge> copyOuts;
  SmallVector<CallInst *> variables;
  for (Instruction &instruction : instructions(team))
    if (startsLoop(instruction, openmp::distributeLoopPrefix))
      append_range(copyOuts, findCopyOuts(cast<CallInst>(instruction)));
    else if (calls(instruction, openmp::allocateShared))
      variables.push_back(cast<CallInst>(&instruction));
  if (copyOuts.empty())
    return;
  DominatorTree tree(team);
  for (CallInst *variable : variables)
    if (isPlainLastPrivate(*variable, copyOuts, tree))
      moveToLds(*variable);
}

} // namespace

void repairLastPrivates(Module &input) {
  if (!input.getModuleFlag(openmp::deviceModuleFlag))
    return;
  for (Function &function : input) {
    shareVariables(function);
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (startsLoop(instruction, openmp::distributeLoopPrefix) ||
          startsLoop(instruction, openmp::staticLoopPrefix))
        recomputeIsLast(cast<CallInst>(instruction));
  }
}

} // namespace offlink::device
