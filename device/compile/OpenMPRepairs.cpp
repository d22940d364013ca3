#include "device/compile/OpenMPRepairs.h"

#include "common/abi/Amdgpu.h"
#include "device/compile/Confinement.h"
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

void answerQueriesOfConstructors(Module &slice) {
  bool hasConstructors =
      slice.getNamedGlobal("llvm.global_ctors") || slice.getNamedGlobal("llvm.global_dtors");
  if (!hasConstructors || any_of(slice, [](const Function &function) {
        return function.hasFnAttribute(openmp::kernelAttribute);
      }))
    return;
  namespace query = openmp::query;
  constexpr std::pair<StringLiteral, int> answers[] = {
      {query::threadNumber, 0}, {query::teamSize, 1},    {query::largestTeam, 1},
      {query::level, 0},        {query::activeLevel, 0}, {query::inParallel, 0}};
  for (auto [name, answer] : answers)
    if (Function *function = slice.getFunction(name); function && isMarkedAsRuntime(*function))
      for (User *user : make_early_inc_range(function->users()))
        if (auto *call = dyn_cast<CallInst>(user);
            call && call->getCalledOperand() == function && call->getType()->isIntegerTy()) {
          call->replaceAllUsesWith(ConstantInt::get(call->getType(), answer));
          call->eraseFromParent();
        }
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
