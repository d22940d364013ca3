// Reads the environment by which an OpenMP kernel tells the host how to launch it.
#pragma once

#include "device/DeviceLink.h"

#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

namespace offlink::device {

enum class KernelSetting : unsigned { UsesGenericStateMachine = 0, ExecutionMode = 2 };

/// 0 if the kernel has no environment.
inline uint8_t settingOf(const llvm::Function &kernel, KernelSetting setting) {
  const llvm::GlobalVariable *environment =
      kernel.getParent()->getNamedGlobal((kernel.getName() + "_kernel_environment").str());
  if (!environment || !environment->hasInitializer())
    return 0;
  const llvm::Constant *configuration = environment->getInitializer()->getAggregateElement(0U);
  const auto *number = llvm::dyn_cast_or_null<llvm::ConstantInt>(
      configuration ? configuration->getAggregateElement(static_cast<unsigned>(setting)) : nullptr);
  return number ? number->getLimitedValue() : 0;
}

inline OpenMPMode openMPModeOf(const llvm::Function &kernel) {
  switch (settingOf(kernel, KernelSetting::ExecutionMode)) {
  case 0:
    return OpenMPMode::NotOpenMP;
  case llvm::omp::OMP_TGT_EXEC_MODE_GENERIC_SPMD:
    return OpenMPMode::Spmdized;
  case llvm::omp::OMP_TGT_EXEC_MODE_GENERIC:
    return settingOf(kernel, KernelSetting::UsesGenericStateMachine)
               ? OpenMPMode::Generic
               : OpenMPMode::CustomStateMachine;
  default:
    return OpenMPMode::Spmd;
  }
}

} // namespace offlink::device
