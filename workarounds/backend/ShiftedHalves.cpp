// A 16-bit arithmetic shift by 8 leaves the upper half of its register zero, and code relies on
// that. The SDWA peephole replaces it by an operand that extends the byte's sign through all 32
// bits. It does not look through a copy, which a later pass removes.

#include "workarounds/backend/Repairs.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool readsOnlyHalf(StringRef opcode) {
  if (!opcode.consume_back("_e32"))
    opcode.consume_back("_e64");
  return opcode.ends_with("16");
}

/// An earlier pass has folded constant amounts into their shifts.
bool shiftsBy(const MachineInstr &shift, int64_t amount) {
  return shift.getOperand(1).isImm() && shift.getOperand(1).getImm() == amount;
}

} // namespace

Outcome keepShiftedHalves(MachineFunction &function) {
  const TargetInstrInfo &instructions = *function.getSubtarget().getInstrInfo();
  MachineRegisterInfo &registers = function.getRegInfo();
  auto nameOf = [&](const MachineInstr &one) { return instructions.getName(one.getOpcode()); };
  auto mayExtendWrongly = [&](const MachineInstr &user) {
    return nameOf(user).starts_with("V_") && !readsOnlyHalf(nameOf(user)) &&
           !(nameOf(user).starts_with("V_LSHLREV_B32_e") && shiftsBy(user, 16));
  };
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &shift : block) {
      if (!nameOf(shift).starts_with("V_ASHRREV_I16_e") || !shiftsBy(shift, 8))
        continue;
      Register result = shift.getOperand(0).getReg();
      if (!result.isVirtual() ||
          none_of(registers.use_nodbg_instructions(result), mayExtendWrongly))
        continue;
      Register original = registers.cloneVirtualRegister(result);
      shift.getOperand(0).setReg(original);
      BuildMI(block, std::next(shift.getIterator()), shift.getDebugLoc(),
              instructions.get(TargetOpcode::COPY), result)
          .addReg(original);
      changed = true;
    }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
