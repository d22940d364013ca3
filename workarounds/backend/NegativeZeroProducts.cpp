// A product of floats that is rounded to a half becomes a multiply-add of +0.0, so -0.0 loses its
// sign. Adding -0.0 instead changes no number. Just after instruction selection only that zero is
// an immediate operand: one that the program adds is still in a register.

#include "workarounds/backend/Repairs.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome keepNegativeZeroProducts(MachineFunction &function) {
  // After the result, each of the three sources follows its modifiers.
  constexpr unsigned addend = 6, negates = 1;
  const TargetInstrInfo &instructions = *function.getSubtarget().getInstrInfo();
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block) {
      StringRef opcode = instructions.getName(instruction.getOpcode());
      if ((!opcode.starts_with("V_FMA_MIX") && !opcode.starts_with("V_MAD_MIX")) ||
          !instruction.getOperand(addend).isImm() || instruction.getOperand(addend).getImm() != 0)
        continue;
      MachineOperand &modifiers = instruction.getOperand(addend - 1);
      modifiers.setImm(modifiers.getImm() | negates);
      changed = true;
    }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
