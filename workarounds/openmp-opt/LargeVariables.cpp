// OpenMPOpt moves a kernel's globalized variables to LDS whether or not they fit. It leaves a
// variable alone if it cannot see its size.

#include "workarounds/openmp-opt/Repairs.h"

#include "common/abi/Processor.h"
#include "common/ir/Accesses.h"
#include "common/ir/Globalized.h"
#include "common/ir/RuntimeMark.h"
#include "workarounds/openmp-opt/Screens.h"

#include "llvm/IR/Constants.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// With the padding that its alignment may cost. Zero if the variable is not in LDS.
uint64_t ldsBytesOf(const GlobalVariable &variable) {
  if (variable.getAddressSpace() != AMDGPUAS::LOCAL_ADDRESS || variable.use_empty())
    return 0;
  const DataLayout &layout = variable.getParent()->getDataLayout();
  return layout.getTypeAllocSize(variable.getValueType()) +
         layout.getPreferredAlign(&variable).value();
}

} // namespace

Outcome hideLargeAllocations(Module &slice, Screens &screens) {
  auto kernels = make_filter_range(slice, [](const Function &function) {
    return function.hasFnAttribute(openmp::kernelAttribute);
  });
  const Processor *processor =
      kernels.empty()
          ? nullptr
          : Processor::find(kernels.begin()->getFnAttribute("target-cpu").getValueAsString());
  if (!processor)
    return {};
  // The variables of several kernels do not add up, but each may have all of the runtime's.
  bool isAlone = hasSingleElement(kernels);
  uint64_t room = processor->ldsBytes;
  for (const GlobalVariable &variable : slice.globals())
    if (isAlone || isMarkedAsRuntime(variable))
      room -= std::min(room, ldsBytesOf(variable));
  // A launch may take all the rest, so the variables get no more than the heap's own stack would.
  if (any_of(slice.globals(), [](const GlobalVariable &variable) {
        return isDynamicLds(variable) && !variable.use_empty();
      }))
    room = std::min(room, openmp::heapLdsBytes);
  bool changed = false;
  for (CallInst *allocation : findGlobalized(slice)) {
    const auto *size = dyn_cast<ConstantInt>(allocation->getArgOperand(0));
    if (size && size->getLimitedValue() > room) {
      screens.hide(allocation->getArgOperandUse(0));
      changed = true;
    } else if (size && isAlone) {
      room -= size->getLimitedValue();
    }
  }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
