// Clang passes addresses on the stack to the function that finds a task's copies of variables,
// although that takes flat ones. It then writes through garbage.

#include "workarounds/clang/Repairs.h"

#include "common/abi/OpenMP.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// Unoptimised code calls the finder through a pointer. No source has a call that looks like it.
bool callsWithStackAddresses(const CallInst &call, const Function &finder) {
  return (call.isIndirectCall() || call.getCalledOperand() == &finder) &&
         call.getType()->isVoidTy() && call.arg_size() == finder.arg_size() &&
         call.getFunctionType() != finder.getFunctionType() && call.arg_size() > 1 &&
         all_of(drop_begin(call.args()),
                [](const Value *address) { return isa<AllocaInst>(address); });
}

} // namespace

Outcome passFlatAddressesToTasks(Module &input) {
  bool changed = false;
  for (Function &finder : input) {
    if (!finder.getName().contains(openmp::taskCopiesMark))
      continue;
    SmallSetVector<Function *, 1> tasks;
    for (User *user : finder.users())
      if (auto *instruction = dyn_cast<Instruction>(user))
        tasks.insert(instruction->getFunction());
    for (Function *task : tasks)
      for (Instruction &instruction : instructions(*task)) {
        auto *call = dyn_cast<CallInst>(&instruction);
        if (!call || !callsWithStackAddresses(*call, finder))
          continue;
        IRBuilder<> builder(call);
        for (llvm::Use &address : drop_begin(call->args()))
          address.set(builder.CreateAddrSpaceCast(address, builder.getPtrTy()));
        call->mutateFunctionType(finder.getFunctionType());
        changed = true;
      }
  }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
