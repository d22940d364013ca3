#include "device/compile/Obstacles.h"

#include "common/abi/OpenMP.h"
#include "device/compile/Confinement.h"
#include "device/compile/OpenMPCalls.h"
#include "device/index/OpenMPKernel.h"

#include "llvm/IR/Assumptions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// OpenMPOpt guards no intrinsic, so every thread would repeat a target's own atomic or store. An
/// address may come as a pointer, or as the vector that describes a buffer.
bool isUnguardedWrite(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  return callee && callee->isTargetIntrinsic() && !callee->getName().contains("barrier") &&
         !call.onlyReadsMemory() && !call.onlyAccessesInaccessibleMemory() &&
         any_of(call.args(), [](const Value *argument) {
           return argument->getType()->isPointerTy() || argument->getType()->isVectorTy();
         });
}

/// A kernel that stays generic for offlink's sake must still give a region the threads it asks for.
void askForExactTeams(Module &slice) {
  if (none_of(slice, isGenericKernel))
    return;
  for (Function &function : slice)
    if (const auto *entry = openmp::EntryPoint::find(function.getName());
        entry && entry->is(openmp::EntryPoint::Forks))
      for (User *user : function.users())
        if (auto *fork = dyn_cast<CallBase>(user); fork && fork->getCalledFunction() == &function)
          fork->setArgOperand(openmp::forkBinding,
                              IRBuilder<>(fork).getInt32(openmp::exactTeamBinding));
}

} // namespace

Obstacles::Obstacles(Module &slice) {
  // OpenMPOpt overlooks an indirect call if it learns only later that the callee is unknown.
  SmallVector<CallBase *> writes, indirectCalls;
  for (Function &function : slice)
    if (!isMarkedAsRuntime(function) && !openmp::EntryPoint::find(function.getName()))
      for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallBase>(&instruction);
        if (call && isUnguardedWrite(*call))
          writes.push_back(call);
        if (call && call->isIndirectCall() && !call->onlyReadsMemory())
          indirectCalls.push_back(call);
      }
  if (!writes.empty() || !indirectCalls.empty())
    askForExactTeams(slice);
  if (!writes.empty())
    obstruct(writes, /*mayFork=*/false);
  if (!indirectCalls.empty())
    obstruct(indirectCalls, OpenMPCalls(slice).mayForkThroughPointer());
}

Obstacles::~Obstacles() {
  for (Function *unknown : unknowns) {
    for (User *call : make_early_inc_range(unknown->users()))
      cast<Instruction>(call)->eraseFromParent();
    unknown->eraseFromParent();
  }
}

void Obstacles::obstruct(ArrayRef<CallBase *> calls, bool mayFork) {
  Module &slice = *calls.front()->getModule();
  Function *unknown = unknowns.emplace_back(
      Function::Create(FunctionType::get(Type::getVoidTy(slice.getContext()), false),
                       GlobalValue::ExternalLinkage, "offlink.unknown", slice));
  unknown->setOnlyAccessesInaccessibleMemory();
  for (Attribute::AttrKind kind : {Attribute::NoCallback, Attribute::NoFree, Attribute::NoSync,
                                   Attribute::NoUnwind, Attribute::WillReturn})
    unknown->addFnAttr(kind);
  if (!mayFork)
    addAssumptions(*unknown, {openmp::noParallelism});
  for (CallBase *call : calls)
    IRBuilder<>(call).CreateCall(unknown);
}

} // namespace offlink::device
