#include "workarounds/openmp-opt/Obstacles.h"

#include "common/ir/Calls.h"
#include "common/ir/RuntimeMark.h"

#include "llvm/IR/Assumptions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

constexpr StringLiteral unknownName = "offlink.unknown";

} // namespace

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

SmallVector<CallBase *> findUsersCalls(Module &slice, bool (*wanted)(const CallBase &)) {
  SmallVector<CallBase *> calls;
  for (Function &function : make_filter_range(slice, isUsersFunction))
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction); call && wanted(*call))
        calls.push_back(call);
  return calls;
}

const CallBase *findObstructedCall(const Instruction &instruction) {
  return calleeOf(instruction).starts_with(unknownName)
             ? dyn_cast_or_null<CallBase>(instruction.getNextNode())
             : nullptr;
}

} // namespace offlink::workarounds
