#include "device/openmp/Obstacles.h"

#include "common/abi/OpenMP.h"
#include "device/index/Globalize.h"
#include "device/index/OpenMPKernel.h"
#include "device/openmp/Confinement.h"
#include "device/openmp/OpenMPCalls.h"

#include "llvm/IR/Assumptions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace offlink::device {
namespace {

constexpr StringLiteral unknownName = "offlink.unknown";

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

struct SuspectCalls {
  SmallVector<CallBase *> writes;
  /// OpenMPOpt overlooks an indirect call if it learns only later that the callee is unknown.
  SmallVector<CallBase *> indirect;
};

SuspectCalls findSuspectCalls(Module &slice) {
  SuspectCalls found;
  for (Function &function : slice)
    if (!isMarkedAsRuntime(function) && !openmp::EntryPoint::find(function.getName()))
      for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallBase>(&instruction);
        if (call && isUnguardedWrite(*call))
          found.writes.push_back(call);
        if (call && call->isIndirectCall() && !call->onlyReadsMemory())
          found.indirect.push_back(call);
      }
  return found;
}

} // namespace

bool mayStayGenericForOfflink(Module &slice) {
  if (none_of(slice, isGenericKernel))
    return false;
  SuspectCalls calls = findSuspectCalls(slice);
  return !calls.writes.empty() || !calls.indirect.empty() ||
         !findCapturedObjects(slice, /*onlyThoseRead=*/false).empty();
}

const CallBase *findObstructedCall(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && call->getCalledOperand()->getName().starts_with(unknownName)
             ? dyn_cast_or_null<CallBase>(call->getNextNode())
             : nullptr;
}

Obstacles::Obstacles(Module &slice) {
  SuspectCalls calls = findSuspectCalls(slice);
  if (!calls.writes.empty())
    obstruct(calls.writes, /*mayFork=*/false);
  if (!calls.indirect.empty())
    obstruct(calls.indirect, OpenMPCalls(slice).mayForkThroughPointer());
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
                       GlobalValue::ExternalLinkage, unknownName, slice));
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
