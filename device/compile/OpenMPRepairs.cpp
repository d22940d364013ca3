#include "device/compile/OpenMPRepairs.h"

#include "common/abi/Amdgpu.h"
#include "device/compile/Confinement.h"
#include "device/index/OpenMPKernel.h"
#include "device/support/Accesses.h"
#include "device/support/Components.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// An entry point calls its callbacks. Any other indirect call goes to one more node, the last,
/// which calls all other functions whose address is taken, here or in another slice.
Graph buildCallGraph(ArrayRef<Function *> functions) {
  DenseMap<const Value *, uint32_t> numbers;
  for (auto [number, function] : enumerate(functions))
    numbers[function] = number;
  Graph callees(functions.size() + 1);
  uint32_t pointers = functions.size();
  for (auto [number, function] : enumerate(functions)) {
    for (const llvm::Use &use : function->uses()) {
      const auto *call = dyn_cast<CallBase>(use.getUser());
      const Function *callee = call ? call->getCalledFunction() : nullptr;
      if (call && call->isCallee(&use))
        callees[numbers.lookup(call->getCaller())].push_back(number);
      else if (callee && openmp::EntryPoint::find(callee->getName()))
        callees[numbers.lookup(callee)].push_back(number);
      else
        callees[pointers].push_back(number);
    }
    if (!function->isDeclaration() && !function->hasLocalLinkage() &&
        !isMarkedAsRuntime(*function) && !function->hasFnAttribute(openmp::kernelAttribute))
      callees[pointers].push_back(number);
    if (!isMarkedAsRuntime(*function) &&
        any_of(instructions(*function), [](const Instruction &instruction) {
          return isa<CallBase>(instruction) && cast<CallBase>(instruction).isIndirectCall();
        }))
      callees[number].push_back(pointers);
  }
  return callees;
}

} // namespace

void dropFalseNoRecurse(Module &slice) {
  SmallVector<Function *> functions(make_pointer_range(slice));
  Components components = findComponents(buildCallGraph(functions));
  for (const std::vector<uint32_t> &cycle : components.bottomUp)
    for (uint32_t member : cycle)
      if (cycle.size() > 1 && member < functions.size())
        functions[member]->removeFnAttr(Attribute::NoRecurse);
}

void dropImpossibleThreadLimits(Module &slice) {
  for (Function &kernel : slice)
    if (kernel.getFnAttributeAsParsedInteger(openmp::threadLimitAttribute) >
        amdgpu::largestWorkGroup)
      kernel.removeFnAttr(openmp::threadLimitAttribute);
}

bool mayForkThroughPointer(Module &slice) {
  SmallVector<Function *> functions(make_pointer_range(slice));
  Graph callees = buildCallGraph(functions);
  SetVector<uint32_t> reached;
  reached.insert(callees.back().begin(), callees.back().end());
  for (size_t next = 0; next < reached.size(); ++next)
    reached.insert(callees[reached[next]].begin(), callees[reached[next]].end());
  return any_of(reached, [&](uint32_t number) {
    const auto *entry = number < functions.size()
                            ? openmp::EntryPoint::find(functions[number]->getName())
                            : nullptr;
    return entry && entry->is(openmp::EntryPoint::Forks);
  });
}

void giveGenericKernelsAWave(const TargetMachine &machine, Module &slice) {
  for (Function &kernel : slice) {
    if (settingOf(kernel, KernelSetting::ExecutionMode) != omp::OMP_TGT_EXEC_MODE_GENERIC)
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
