// The kernels that run constructors and destructors do not set the runtime's state, so code that
// reads it would be unreachable. Here they start as SPMD kernels of one thread.

#include "workarounds/clang/Repairs.h"

#include "common/abi/Amdgpu.h"
#include "common/ir/OpenMPCalls.h"
#include "common/ir/OpenMPKernel.h"
#include "common/ir/RuntimeMark.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::workarounds {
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

Outcome startRuntimeForConstructors(Module &slice) {
  Function *initialize = slice.getFunction(openmp::initializeKernel);
  if (!initialize || !isMarkedAsRuntime(*initialize))
    return {};
  bool changed = false;
  for (StringRef name : amdgpu::startupKernels) {
    Function *kernel = slice.getFunction(name);
    if (!kernel || kernel->isDeclaration() || !reachesRuntime(*kernel))
      continue;
    IRBuilder<> builder(&*kernel->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    // Only a reduction over teams would look at the second, the environment of the launch.
    Value *environment = builder.CreateAddrSpaceCast(addSpmdEnvironment(slice), builder.getPtrTy());
    builder.CreateCall(initialize, SmallVector<Value *>(initialize->arg_size(), environment));
    changed = true;
  }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
