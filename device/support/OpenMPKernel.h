// Reads the environment by which an OpenMP kernel tells the host how to launch it.
#pragma once

#include "device/DeviceLink.h"

#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

namespace offlink::device {

inline OpenMPMode openMPModeOf(const llvm::Function &kernel) {
  const llvm::GlobalVariable *environment =
      kernel.getParent()->getNamedGlobal((kernel.getName() + "_kernel_environment").str());
  if (!environment || !environment->hasInitializer())
    return OpenMPMode::NotOpenMP;
  const llvm::Constant *configuration = environment->getInitializer()->getAggregateElement(0U);
  auto fieldIs = [&](unsigned field, uint64_t value) {
    const auto *number = llvm::dyn_cast_or_null<llvm::ConstantInt>(
        configuration ? configuration->getAggregateElement(field) : nullptr);
    return number && number->equalsInt(value);
  };
  constexpr unsigned usesGenericStateMachine = 0, executionMode = 2;
  if (fieldIs(executionMode, llvm::omp::OMP_TGT_EXEC_MODE_GENERIC_SPMD))
    return OpenMPMode::Spmdized;
  if (!fieldIs(executionMode, llvm::omp::OMP_TGT_EXEC_MODE_GENERIC))
    return OpenMPMode::Spmd;
  return fieldIs(usesGenericStateMachine, 0) ? OpenMPMode::CustomStateMachine : OpenMPMode::Generic;
}

} // namespace offlink::device
