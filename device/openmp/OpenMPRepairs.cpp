#include "device/openmp/OpenMPRepairs.h"

#include "common/abi/Amdgpu.h"
#include "device/index/OpenMPKernel.h"
#include "device/openmp/Confinement.h"
#include "device/openmp/OpenMPCalls.h"
#include "device/support/Accesses.h"

#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::device {
namespace {

bool reachesRuntime(Function &kernel) {
  SetVector<Function *> start;
  start.insert(&kernel);
  return any_of(OpenMPCalls(*kernel.getParent()).reachedFrom(start),
                [](const Function *function) { return isMarkedAsRuntime(*function); });
}

GlobalVariable *addSpmdEnvironment(Module &slice) {
  std::array<uint8_t, openmp::kernelEnvironmentBytes> settings{};
  settings[to_underlying(KernelSetting::MayNestRegions)] = 1;
  settings[to_underlying(KernelSetting::ExecutionMode)] = omp::OMP_TGT_EXEC_MODE_SPMD;
  Constant *value = ConstantDataArray::get(slice.getContext(), settings);
  auto *environment = new GlobalVariable(
      slice, value->getType(), /*isConstant=*/true, GlobalValue::PrivateLinkage, value,
      "startup.environment", nullptr, GlobalValue::NotThreadLocal, AMDGPUAS::GLOBAL_ADDRESS);
  environment->setAlignment(Align::Of<uint64_t>());
  return environment;
}

} // namespace

void dropFalseNoRecurse(Module &slice) {
  for (Function *function : OpenMPCalls(slice).recursiveFunctions())
    function->removeFnAttr(Attribute::NoRecurse);
}

void dropImpossibleThreadLimits(Module &slice) {
  for (Function &kernel : slice)
    if (isGenericKernel(kernel) || kernel.getFnAttributeAsParsedInteger(
                                       openmp::threadLimitAttribute) > amdgpu::largestWorkGroup)
      kernel.removeFnAttr(openmp::threadLimitAttribute);
}

void startRuntimeForConstructors(Module &slice) {
  Function *initialize = slice.getFunction(openmp::initializeKernel);
  if (!initialize || !isMarkedAsRuntime(*initialize))
    return;
  for (StringRef name : amdgpu::startupKernels) {
    Function *kernel = slice.getFunction(name);
    if (!kernel || kernel->isDeclaration() || !reachesRuntime(*kernel))
      continue;
    IRBuilder<> builder(&*kernel->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    // Only a reduction over teams would look at the second, the environment of the launch.
    Value *environment = builder.CreateAddrSpaceCast(addSpmdEnvironment(slice), builder.getPtrTy());
    builder.CreateCall(initialize, SmallVector<Value *>(initialize->arg_size(), environment));
  }
}

void keepLoopProgressOnStack(Module &slice) {
  // One serves a function, as no such loop starts directly inside another.
  DenseMap<std::pair<Function *, uint64_t>, Value *> progress;
  for (Function &entry : slice) {
    auto isNamed = [&](StringRef prefix) { return entry.getName().starts_with(prefix); };
    uint64_t bytes = entry.getParamDereferenceableBytes(0);
    if (bytes == 0 || entry.isDeclaration() || none_of(openmp::dispatchPrefixes, isNamed))
      continue;
    for (User *user : entry.users()) {
      auto *call = dyn_cast<CallInst>(user);
      if (!call || call->getCalledFunction() != &entry)
        continue;
      Value *&local = progress[{call->getCaller(), bytes}];
      if (!local) {
        IRBuilder<> builder(&*call->getCaller()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        Type *words = ArrayType::get(builder.getInt64Ty(), divideCeil(bytes, sizeof(uint64_t)));
        local = builder.CreateAddrSpaceCast(builder.CreateAlloca(words), builder.getPtrTy());
      }
      call->setArgOperand(0, local);
      call->setTailCall(false);
    }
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
    if (!limit || limit->getSExtValue() <= 0)
      continue;
    uint64_t raised = std::min<uint64_t>(limit->getZExtValue() + wave, amdgpu::largestWorkGroup);
    environment.setInitializer(ConstantFoldInsertValueInstruction(
        environment.getInitializer(), ConstantInt::get(limit->getType(), raised), field));
    kernel.addFnAttr(amdgpu::workGroupSizeAttribute, "1," + std::to_string(raised));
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
