// The Attributor takes each hardware barrier for one that all threads reach at the same place. In
// a generic kernel the main thread and the workers wait at different ones, so it may find that the
// main thread's stores to the runtime's state reach none of the workers' loads.

#include "workarounds/openmp-opt/Repairs.h"

#include "common/ir/OpenMPKernel.h"
#include "workarounds/openmp-opt/Screens.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// The runtime hands a region to the workers by volatile stores, which the Attributor never drops.
/// It needs their values to turn the workers' call into a direct one.
bool isHandedOver(const GlobalVariable &variable) {
  return variable.getValueType()->isPointerTy() && any_of(variable.users(), [](const User *user) {
           const auto *store = dyn_cast<StoreInst>(user);
           return store && store->isVolatile();
         });
}

} // namespace

Outcome hideWorkersLoads(Module &slice, Screens &screens) {
  if (none_of(slice, isGenericKernel))
    return {};
  auto isAtRisk = [](const Value *object) {
    const auto *variable = dyn_cast<GlobalVariable>(object);
    return variable && variable->getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS &&
           !isHandedOver(*variable);
  };
  bool changed = false;
  for (Function &function : slice)
    for (Instruction &instruction : instructions(function))
      if (auto *load = dyn_cast<LoadInst>(&instruction)) {
        SmallVector<const Value *> objects;
        getUnderlyingObjects(load->getPointerOperand(), objects);
        if (none_of(objects, isAtRisk))
          continue;
        screens.hide(load->getOperandUse(LoadInst::getPointerOperandIndex()));
        changed = true;
      }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
