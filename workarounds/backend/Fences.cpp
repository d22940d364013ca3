// MachineSink moves a load to the block that uses it, unless a store follows it. A fence does not
// count as one, so a scalar load can end up after a barrier, where it reads what another wave has
// since written. While that pass runs, each fence has an empty instruction beside it that does.

#include "workarounds/backend/Repairs.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

constexpr const char *markText = "; offlink's mark of a fence";

bool isFence(StringRef opcode) {
  return opcode == "ATOMIC_FENCE" || opcode.starts_with("S_BARRIER");
}

} // namespace

Outcome markFencesAsStores(MachineFunction &function) {
  bool changed = false;
  const TargetInstrInfo &instructions = *function.getSubtarget().getInstrInfo();
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block)
      if (instruction.hasUnmodeledSideEffects() &&
          isFence(instructions.getName(instruction.getOpcode()))) {
        BuildMI(block, instruction, DebugLoc(), instructions.get(TargetOpcode::INLINEASM))
            .addExternalSymbol(markText)
            .addImm(InlineAsm::Extra_MayStore);
        changed = true;
      }
  return Outcome::appliedIf(changed);
}

void unmarkFences(MachineFunction &function) {
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : make_early_inc_range(block))
      if (instruction.isInlineAsm() &&
          StringRef(instruction.getOperand(0).getSymbolName()) == markText)
        instruction.eraseFromParent();
}

} // namespace offlink::workarounds
