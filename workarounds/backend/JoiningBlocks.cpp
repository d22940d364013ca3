// Where a branch ends, the block's first instruction brings back the lanes that did not take it.
// Scalar registers are allocated first, and their spills and copies may land before that
// instruction. The allocator of vector registers then takes that place for the block's start. What
// it copies or spills there is lost for the lanes that are still off.
//
// So those lanes are brought back before the first such instruction. If their mask is not ready by
// then, the instructions move behind it instead.

#include "workarounds/backend/Repairs.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

class BlockStart {
public:
  explicit BlockStart(MachineBasicBlock &block)
      : block(block), target(block.getParent()->getSubtarget()) {
    bool isWholeWave = false;
    for (MachineInstr &instruction : make_range(block.begin(), block.getFirstTerminator())) {
      if (instruction.isDebugInstr())
        continue;
      StringRef name = target.getInstrInfo()->getName(instruction.getOpcode());
      bool setsLanes = any_of(instruction.all_defs(), [&](const MachineOperand &written) {
        return nameOf(written).starts_with("EXEC");
      });
      if (isWholeWave) {
        isWholeWave = !setsLanes;
      } else if (setsLanes && name.starts_with("S_OR_SAVEEXEC") &&
                 instruction.getOperand(1).isImm()) {
        isWholeWave = true;
      } else if (setsLanes) {
        join = name.starts_with("S_OR_") ? &instruction : nullptr;
        return;
      } else if (isForActiveLanes(instruction, name)) {
        early.push_back(&instruction);
      }
    }
  }

  Outcome repair() {
    if (!join || early.empty())
      return {};
    if (none_of(between(*early.front()),
                [&](const MachineInstr &other) { return conflict(*join, other); })) {
      block.splice(early.front(), &block, join);
      return {Outcome::Applied};
    }
    for (MachineInstr *instruction : reverse(early)) {
      if (conflict(*instruction, *join) ||
          any_of(drop_begin(between(*instruction)),
                 [&](const MachineInstr &other) { return conflict(*instruction, other); }))
        return {Outcome::CannotBeApplied, block.getParent()->getName().str(),
                "LLVM saves a register for only some lanes where a branch ends; simplify the "
                "function, or let it have more registers"};
      block.splice(std::next(MachineBasicBlock::iterator(join)), &block, instruction);
    }
    return {Outcome::Applied};
  }

private:
  iterator_range<MachineBasicBlock::iterator> between(MachineInstr &first) const {
    return {MachineBasicBlock::iterator(first), MachineBasicBlock::iterator(join)};
  }

  StringRef nameOf(const MachineOperand &operand) const {
    return operand.getReg().isPhysical() ? target.getRegisterInfo()->getName(operand.getReg()) : "";
  }

  bool isForActiveLanes(const MachineInstr &instruction, StringRef name) const {
    if (instruction.isMetaInstruction() || name.contains("WWM") || name.contains("LANE") ||
        name.contains("_S32_") || (name.starts_with("SI_SPILL_S")))
      return false;
    return any_of(instruction.operands(), [&](const MachineOperand &operand) {
      return operand.isReg() && nameOf(operand).drop_front().starts_with("GPR") &&
             !nameOf(operand).starts_with("S");
    });
  }

  /// Whether one writes a register or a stack slot that the other uses. The lanes are the very
  /// matter, and no condition is live into a block that joins them.
  bool conflict(const MachineInstr &one, const MachineInstr &other) const {
    if (other.isDebugInstr())
      return false;
    for (const MachineOperand &mine : one.operands())
      for (const MachineOperand &theirs : other.operands()) {
        if (mine.isFI() && mine.isIdenticalTo(theirs))
          return true;
        if (mine.isReg() && theirs.isReg() && (mine.isDef() || theirs.isDef()) &&
            !nameOf(mine).starts_with("EXEC") && nameOf(mine) != "SCC" && mine.getReg() &&
            theirs.getReg() &&
            target.getRegisterInfo()->regsOverlap(mine.getReg(), theirs.getReg()))
          return true;
      }
    return false;
  }

  MachineBasicBlock &block;
  const TargetSubtargetInfo &target;
  /// The instruction that brings lanes back, and those before it that act on the active lanes.
  MachineInstr *join = nullptr;
  SmallVector<MachineInstr *> early;
};

} // namespace

Outcome joinLanesBeforeSpills(MachineFunction &function) {
  Outcome outcome;
  for (MachineBasicBlock &block : function)
    outcome |= BlockStart(block).repair();
  return outcome;
}

} // namespace offlink::workarounds
