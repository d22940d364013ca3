// Reads the environment by which an OpenMP kernel tells the host how to launch it.
#pragma once

#include "common/abi/OpenMP.h"

#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

namespace offlink {

using openmp::KernelSetting;

/// Null unless the function is a target region's kernel, and its environment is defined here.
inline llvm::GlobalVariable *environmentOf(const llvm::Function &kernel) {
  if (!kernel.hasFnAttribute(openmp::kernelAttribute))
    return nullptr;
  auto *environment =
      llvm::dyn_cast_or_null<llvm::GlobalVariable>(kernel.getParent()->getNamedValue(
          (kernel.getName() + openmp::kernelEnvironmentSuffix).str()));
  return environment && environment->hasInitializer() ? environment : nullptr;
}

/// 0 if the kernel has no environment.
inline int64_t configurationField(const llvm::Function &kernel, unsigned field) {
  const llvm::GlobalVariable *environment = environmentOf(kernel);
  if (!environment)
    return 0;
  const llvm::Constant *configuration = environment->getInitializer()->getAggregateElement(0U);
  const auto *number = llvm::dyn_cast_or_null<llvm::ConstantInt>(
      configuration ? configuration->getAggregateElement(field) : nullptr);
  return number ? number->getSExtValue() : 0;
}

inline uint8_t settingOf(const llvm::Function &kernel, KernelSetting setting) {
  return configurationField(kernel, static_cast<unsigned>(setting));
}

/// The most threads that the host launches it with, if that is positive.
inline int64_t threadLimitOf(const llvm::Function &kernel) {
  return configurationField(kernel, openmp::maxThreadsField);
}

inline bool isGenericKernel(const llvm::Function &function) {
  return settingOf(function, KernelSetting::ExecutionMode) == llvm::omp::OMP_TGT_EXEC_MODE_GENERIC;
}

/// Whether the compiler emitted it in SPMD mode. One that OpenMPOpt has SPMDized does not count.
inline bool isSpmdKernel(const llvm::Function &function) {
  return settingOf(function, KernelSetting::ExecutionMode) == llvm::omp::OMP_TGT_EXEC_MODE_SPMD;
}

} // namespace offlink
