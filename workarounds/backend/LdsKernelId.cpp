// After LDS lowering, a function may look its variables up by the kernel's ID. The compile step has
// claimed that it needs no such ID, and LLVM takes that back only for static LDS. Here all
// functions lose the claim, and the attributor then infers it again.

#include "workarounds/backend/Repairs.h"

#include "common/ir/Accesses.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

Outcome dropClaims(Module &module) {
  for (Function &function : module)
    if (!function.isDeclaration())
      function.removeFnAttr("amdgpu-no-lds-kernel-id");
  return {Outcome::Applied};
}

bool isOutsideKernels(const Use *use) {
  const auto *user = dyn_cast<Instruction>(use->getUser());
  return !user || user->getFunction()->getCallingConv() != CallingConv::AMDGPU_KERNEL;
}

} // namespace

Outcome passKernelId(Module &slice) {
  return slice.getFunction("llvm.amdgcn.lds.kernel.id") ? dropClaims(slice) : Outcome();
}

Outcome passKernelIdForDynamicLds(Module &module) {
  for (GlobalVariable &variable : module.globals())
    if (isDynamicLds(variable) && any_of(findUsesOfAddress(variable), isOutsideKernels))
      return dropClaims(module);
  return {};
}

} // namespace offlink::workarounds
