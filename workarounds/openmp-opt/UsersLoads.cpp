// OpenMPOpt's Attributor replaces loads by the values that it believes were stored, and deletes the
// stores. It needs that for the runtime's state. For users' data it has often been wrong: about
// offsets that a select chooses, pointers that functions return, and stores by other threads. The
// ordinary passes do the same work soundly, so the addresses of the user's loads are hidden from
// it.

#include "workarounds/openmp-opt/Repairs.h"

#include "common/ir/RuntimeMark.h"
#include "workarounds/openmp-opt/Screens.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// The runtime's functions are inlined into the user's, so its loads are told by their addresses.
class RuntimeState {
public:
  explicit RuntimeState(const Module &slice)
      : slice(slice), isMarked(any_of(slice.globals(), [](const GlobalVariable &variable) {
          return isMarkedAsRuntime(variable);
        })) {}

  bool holds(const Value *address, unsigned loadsToFollow = 2) const {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(address, objects);
    return any_of(objects, [&](const Value *object) {
      if (const auto *load = dyn_cast<LoadInst>(object))
        return loadsToFollow > 0 && holds(load->getPointerOperand(), loadsToFollow - 1);
      const auto *variable = dyn_cast<GlobalVariable>(object);
      // The runtime's settings are single constants, which no analysis can misread.
      return variable && (includes(*variable) ||
                          (variable->isConstant() && variable->getValueType()->isIntegerTy()));
    });
  }

private:
  bool includes(const GlobalVariable &variable) const {
    // Where clang has merged the runtime into the user's file, all LDS may be its state.
    if (!isMarked && variable.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS)
      return true;
    StringRef kernel = variable.getName();
    if (kernel.consume_back(openmp::kernelEnvironmentSuffix) && slice.getFunction(kernel))
      return slice.getFunction(kernel)->hasFnAttribute(openmp::kernelAttribute);
    return isMarkedAsRuntime(variable);
  }

  const Module &slice;
  bool isMarked;
};

} // namespace

Outcome hideUsersLoads(Module &slice, Screens &screens) {
  bool changed = false;
  RuntimeState state(slice);
  for (Function &function : make_filter_range(slice, isUsersFunction))
    for (Instruction &instruction : instructions(function))
      if (auto *load = dyn_cast<LoadInst>(&instruction);
          load && !state.holds(load->getPointerOperand())) {
        screens.hide(load->getOperandUse(LoadInst::getPointerOperandIndex()));
        changed = true;
      }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
