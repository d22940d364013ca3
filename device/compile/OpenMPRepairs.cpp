#include "device/compile/OpenMPRepairs.h"

#include "common/abi/Amdgpu.h"
#include "device/compile/OpenMPCalls.h"
#include "device/index/OpenMPKernel.h"
#include "device/support/Accesses.h"

#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::device {

void dropFalseNoRecurse(Module &slice) {
  for (Function *function : OpenMPCalls(slice).recursiveFunctions())
    function->removeFnAttr(Attribute::NoRecurse);
}

void dropImpossibleThreadLimits(Module &slice) {
  for (Function &kernel : slice)
    if (kernel.getFnAttributeAsParsedInteger(openmp::threadLimitAttribute) >
        amdgpu::largestWorkGroup)
      kernel.removeFnAttr(openmp::threadLimitAttribute);
}

void giveGenericKernelsAWave(const TargetMachine &machine, Module &slice) {
  for (Function &kernel : slice) {
    if (!isGenericKernel(kernel))
      continue;
    int wave = machine.getSubtargetImpl(kernel)->checkFeatures("+wavefrontsize32") ? 32 : 64;
    GlobalVariable &environment = *environmentOf(kernel);
    const std::array<unsigned, 2> field = {0, openmp::maxThreadsField};
    const auto *limit = dyn_cast_or_null<ConstantInt>(
        ConstantFoldExtractValueInstruction(environment.getInitializer(), field));
    if (!limit || limit->getSExtValue() <= 0 || limit->getSExtValue() >= wave)
      continue;
    environment.setInitializer(ConstantFoldInsertValueInstruction(
        environment.getInitializer(), ConstantInt::get(limit->getType(), wave), field));
    kernel.addFnAttr(amdgpu::workGroupSizeAttribute, "1," + std::to_string(wave));
  }
}

void relaxLdsAlignments(Module &slice) {
  for (GlobalVariable &variable : slice.globals()) {
    if (variable.getAddressSpace() != AMDGPUAS::LOCAL_ADDRESS || !variable.hasLocalLinkage())
      continue;
    uint64_t bytes = slice.getDataLayout().getTypeAllocSize(variable.getValueType());
    Align natural(PowerOf2Ceil(std::max<uint64_t>(bytes, 1)));
    auto accesses =
        natural < variable.getAlign().valueOrOne() ? findAccesses(variable) : std::nullopt;
    if (!accesses)
      continue;
    variable.setAlignment(natural);
    for (const Access &access : *accesses) {
      if (auto *load = dyn_cast<LoadInst>(access.instruction))
        load->setAlignment(std::min(load->getAlign(), natural));
      else if (auto *store = dyn_cast<StoreInst>(access.instruction))
        store->setAlignment(std::min(store->getAlign(), natural));
    }
  }
}

} // namespace offlink::device
