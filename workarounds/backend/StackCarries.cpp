// A flat address below a variable on the stack is the sum of its offset and a negative number,
// whose carry goes into the upper word. Once the offset is known, the back end adds the two
// constants itself, and the carry is lost. It leaves an offset alone that has a register of its
// own.

#include "workarounds/backend/Repairs.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome keepCarriesOfStackAddresses(MachineFunction &function) {
  const TargetInstrInfo &instructions = *function.getSubtarget().getInstrInfo();
  auto isNegative = [](const MachineOperand &operand) {
    return operand.isImm() && static_cast<int32_t>(operand.getImm()) < 0;
  };
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &sum : block) {
      if (instructions.getName(sum.getOpcode()) != "S_ADD_U32" ||
          none_of(sum.explicit_uses(), isNegative))
        continue;
      MachineOperand *offset = find_if(sum.operands(), std::mem_fn(&MachineOperand::isFI));
      if (offset == sum.operands_end())
        continue;
      unsigned move = *find_if(seq(instructions.getNumOpcodes()), [&](unsigned opcode) {
        return instructions.getName(opcode) == "S_MOV_B32";
      });
      Register result = sum.getOperand(0).getReg();
      BuildMI(block, sum, sum.getDebugLoc(), instructions.get(move), result).add(*offset);
      offset->ChangeToRegister(result, /*isDef=*/false);
      changed = true;
    }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
