#include "device/openmp/RegionCalls.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Captures.h"
#include "device/support/RunPasses.h"

#include "llvm/IR/IRBuilder.h"

#include <set>

using namespace llvm;

namespace offlink::device {
namespace {

std::set<uint64_t> findCaptureCounts(const Module &slice) {
  constexpr uint64_t mostOfUnseenRegion = 128;
  std::set<uint64_t> counts;
  bool areAllSeen = true;
  for (const Function &fork : slice) {
    if (!isFork(fork.getName()))
      continue;
    areAllSeen &= fork.hasLocalLinkage() && !fork.hasAddressTaken();
    for (const User *user : fork.users()) {
      const auto *call = dyn_cast<CallBase>(user);
      const auto *count =
          call && call->arg_size() > openmp::forkCapturedCount
              ? dyn_cast<ConstantInt>(call->getArgOperand(openmp::forkCapturedCount))
              : nullptr;
      if (count)
        counts.insert(count->getZExtValue());
      areAllSeen &= count != nullptr;
    }
  }
  for (uint64_t count = 0; !areAllSeen && count <= mostOfUnseenRegion; ++count)
    counts.insert(count);
  return counts;
}

void addCall(IRBuilder<> &builder, Function &caller, uint64_t count) {
  Value *region = caller.getArg(0), *thread = caller.getArg(1), *captures = caller.getArg(2);
  Type *pointer = builder.getPtrTy();
  SmallVector<Value *> arguments(openmp::firstCapturedParameter, thread);
  for (uint64_t number = 0; number < count; ++number)
    arguments.push_back(
        builder.CreateLoad(pointer, builder.CreateConstInBoundsGEP1_64(pointer, captures, number)));
  auto *type =
      FunctionType::get(builder.getVoidTy(), SmallVector<Type *>(arguments.size(), pointer),
                        /*isVarArg=*/false);
  builder.CreateCall(type, region, arguments)->setConvergent();
  builder.CreateRetVoid();
}

} // namespace

void defineRegionCalls(Module &slice) {
  Function *caller = slice.getFunction(openmp::callRegion);
  if (!caller || caller->isDeclaration())
    return;
  // Its body so far is a trap, which stays for any other length.
  BasicBlock *trap = &caller->getEntryBlock();
  IRBuilder<> builder(BasicBlock::Create(slice.getContext(), "", caller, trap));
  SwitchInst *choice = builder.CreateSwitch(caller->getArg(3), trap);
  for (uint64_t count : findCaptureCounts(slice)) {
    builder.SetInsertPoint(BasicBlock::Create(slice.getContext(), "", caller));
    choice->addCase(builder.getInt64(count), builder.GetInsertBlock());
    addCall(builder, *caller, count);
  }
  inlineEverywhere(*caller);
}

} // namespace offlink::device
