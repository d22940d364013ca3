// LLVM's runtime errs about who has the last iteration, if the loop is unsigned or a chunk does not
// start at a multiple of its size. That is worked out again from the bounds that it returns.

#include "workarounds/runtime/LastIteration.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Accesses.h"
#include "common/ir/Calls.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// The caller's chunks start at `first`, `first + stride` and so on, and are equally long.
void recomputeIsLast(CallInst &loop) {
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
  builder.CreateStore(builder.CreateZExt(isLast, builder.getInt32Ty()),
                      loop.getArgOperand(openmp::loopIsLast));
}

} // namespace

SmallVector<CallInst *> findStaticLoops(Function &function, StringRef prefix) {
  SmallVector<CallInst *> loops =
      findCalls(function, [&](StringRef name) { return name.starts_with(prefix); });
  erase_if(loops, [](const CallInst *loop) { return loop->arg_size() <= openmp::loopIncrement; });
  return loops;
}

SmallVector<LoadInst *> findReadsOfIsLast(CallInst &loop) {
  SmallVector<LoadInst *> reads;
  for (Use *use :
       findUsesThroughLocals(*loop.getArgOperand(openmp::loopIsLast)->stripPointerCasts()))
    if (auto *read = dyn_cast<LoadInst>(use->getUser()))
      reads.push_back(read);
  return reads;
}

Outcome recomputeLastIterations(Module &input) {
  if (!input.getModuleFlag(openmp::deviceModuleFlag))
    return {};
  bool changed = false;
  for (Function &function : input)
    for (StringRef prefix : {openmp::distributeLoopPrefix, openmp::staticLoopPrefix})
      for (CallInst *loop : findStaticLoops(function, prefix))
        if (!findReadsOfIsLast(*loop).empty()) {
          recomputeIsLast(*loop);
          changed = true;
        }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
