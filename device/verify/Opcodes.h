// What each opcode means to the verifier.
#pragma once

#include "device/verify/Instruction.h"

namespace offlink::device::verify {

/// An instruction as the disassembler gives it.
struct Opcode {
  /// LLVM's name, which ends with the encoding: "V_MOV_B32_e32_vi".
  llvm::StringRef name;
  unsigned generation;
  bool mayStore = false, writesExec = false, namesExecHigh = false;
  llvm::SmallVector<Operand, 2> results;
  llvm::SmallVector<Operand, 4> sources;
  /// The operands that can never be registers, such as offsets and modifiers.
  llvm::SmallVector<int32_t, 8> fields;
};

/// An opcode that is not known here computes unknown results from its sources.
void interpretOpcode(const Opcode &opcode, Instruction &instruction);

} // namespace offlink::device::verify
