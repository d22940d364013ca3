// Counts the AMDGPU registers that machine code uses.
#pragma once

#include "device/schedule/JobResult.h"

#include "llvm/ADT/DenseMap.h"

namespace llvm {
class MCRegisterInfo;
class MCSubtargetInfo;
class TargetMachine;
} // namespace llvm

namespace offlink::device {

class RegisterCounter {
public:
  explicit RegisterCounter(const llvm::TargetMachine &machine) : machine(machine) {}

  /// How many of each kind a function needs in order to use this register or tuple.
  RegisterCounts countsFor(unsigned reg);

  /// Disassembles each function of an object, as code for the subtarget that `subtargetOf` gives.
  llvm::Expected<std::vector<std::pair<std::string, RegisterCounts>>>
  decodeFunctions(llvm::MemoryBufferRef object,
                  llvm::function_ref<const llvm::MCSubtargetInfo &(llvm::StringRef)> subtargetOf);

private:
  RegisterCounts decode(llvm::StringRef code, const llvm::MCSubtargetInfo &subtarget);

  const llvm::TargetMachine &machine;
  llvm::DenseMap<unsigned, RegisterCounts> known;
};

} // namespace offlink::device
