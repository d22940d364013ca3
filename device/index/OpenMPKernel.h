// Reads the environment by which an OpenMP kernel tells the host how to launch it.
#pragma once

#include "common/abi/OpenMP.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

namespace offlink::device {

using openmp::KernelSetting;

/// 0 if the kernel has no environment.
inline uint8_t settingOf(const llvm::Function &kernel, KernelSetting setting) {
  const llvm::GlobalVariable *environment = kernel.getParent()->getNamedGlobal(
      (kernel.getName() + openmp::kernelEnvironmentSuffix).str());
  if (!environment || !environment->hasInitializer())
    return 0;
  const llvm::Constant *configuration = environment->getInitializer()->getAggregateElement(0U);
  const auto *number = llvm::dyn_cast_or_null<llvm::ConstantInt>(
      configuration ? configuration->getAggregateElement(static_cast<unsigned>(setting)) : nullptr);
  return number ? number->getLimitedValue() : 0;
}

} // namespace offlink::device
