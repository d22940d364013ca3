// For branches of over 128 KiB, the back end reserves two registers that the function does not use.
// It may choose the return address, or a pair that the caller expects back, and saves neither.
// Without a reservation, it finds a pair that is really free. A kernel has no caller to harm.

#include "workarounds/backend/Repairs.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// It scales the function's size, by which the back end decides whether to reserve.
cl::opt<double> *findFactor() {
  return static_cast<cl::opt<double> *>(
      cl::getRegisteredOptions().lookup("amdgpu-long-branch-factor"));
}

bool hasCaller(const MachineFunction &function) {
  return function.getFunction().getCallingConv() != CallingConv::AMDGPU_KERNEL;
}

} // namespace

Outcome forbidBranchRegisters(MachineFunction &function) {
  if (!hasCaller(function))
    return {};
  cl::opt<double> *factor = findFactor();
  if (!factor)
    return {Outcome::CannotBeApplied, "", "this LLVM lacks the flag amdgpu-long-branch-factor"};
  factor->setValue(0);
  return {Outcome::Applied};
}

void allowBranchRegisters(MachineFunction &function) {
  if (cl::opt<double> *factor = findFactor(); factor && hasCaller(function))
    factor->setValue(factor->getDefault().getValue());
}

} // namespace offlink::workarounds
