// SIFoldOperands turns `x | -1` into `x`. Such an operand appears only after instruction selection,
// when a 64-bit operation is split, as in the upper half of `x | ~uint64_t(flag)`. So this finds
// every constant that the pass can find, one 32-bit word at a time, and folds those first.

#include "workarounds/backend/Repairs.h"

#include "workarounds/backend/Bits.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

using Word = std::optional<uint32_t>;
constexpr uint32_t allOnes = UINT32_MAX;
constexpr StringLiteral scalarMove = "S_MOV_B32", vectorMove = "V_MOV_B32_e32";
constexpr StringLiteral moves[] = {
    scalarMove,        vectorMove, "V_MOV_B32_e64", "S_MOV_B64", "S_MOV_B64_IMM_PSEUDO",
    "V_MOV_B64_PSEUDO"};

class OrFolder {
public:
  explicit OrFolder(MachineFunction &function)
      : instructions(*function.getSubtarget().getInstrInfo()),
        registers(*function.getSubtarget().getRegisterInfo()) {}

  void visit(MachineInstr &instruction) {
    if (instruction.getNumExplicitDefs() != 1 || !instruction.getOperand(0).getReg().isVirtual() ||
        instruction.getOperand(0).getSubReg() ||
        !instruction.getMF()->getRegInfo().hasOneDef(instruction.getOperand(0).getReg()))
      return;
    Register result = instruction.getOperand(0).getReg();
    StringRef opcode = instructions.getName(instruction.getOpcode());
    if (instruction.isRegSequence()) {
      for (unsigned part = 1; part < instruction.getNumOperands(); part += 2)
        copy(instruction.getOperand(part), result, instruction.getOperand(part + 1).getImm());
    } else if (instruction.isCopy() || is_contained(moves, opcode)) {
      copy(instruction.getOperand(1), result, /*part=*/0);
    } else if (Word word = evaluate(opcode.drop_front(2), instruction)) {
      known[result].emplace_back(0, *word);
      if (*word == allOnes && opcode.drop_front(2).starts_with("OR_B32") &&
          instruction.allImplicitDefsAreDead())
        replaceByMove(instruction, opcode.starts_with("S") ? scalarMove : vectorMove);
    }
  }

  bool hasFolded = false;

private:
  /// The constant words of an operand, by their offset in bits.
  using Words = SmallVector<std::pair<unsigned, uint32_t>, 2>;

  Words wordsOf(const MachineOperand &operand) const {
    if (operand.isImm())
      return {{0, Lo_32(operand.getImm())}, {wordBits, Hi_32(operand.getImm())}};
    Words words = operand.isReg() ? known.lookup(operand.getReg()) : Words();
    if (words.empty() || !operand.getSubReg())
      return words;
    unsigned start = registers.getSubRegIdxOffset(operand.getSubReg());
    unsigned bits = registers.getSubRegIdxSize(operand.getSubReg());
    erase_if(words,
             [&](auto word) { return word.first < start || word.first + wordBits > start + bits; });
    for (auto &word : words)
      word.first -= start;
    return words;
  }

  Word firstWordOf(const MachineInstr &instruction, unsigned operand) const {
    for (auto [offset, word] : wordsOf(instruction.getOperand(operand)))
      if (offset == 0)
        return word;
    return std::nullopt;
  }

  /// `part` is the subregister of `result` that is written, or 0 for all of it.
  void copy(const MachineOperand &source, Register result, unsigned part) {
    for (auto [offset, word] : wordsOf(source))
      if (!part || offset + wordBits <= registers.getSubRegIdxSize(part))
        known[result].emplace_back(offset + (part ? registers.getSubRegIdxOffset(part) : 0), word);
  }

  /// `operation` is an opcode's name without its "S_" or "V_".
  Word evaluate(StringRef operation, const MachineInstr &instruction) const {
    if (!operation.consume_back("_e32"))
      operation.consume_back("_e64");
    if (!is_contained({"NOT_B32", "AND_B32", "OR_B32", "XOR_B32"}, operation))
      return std::nullopt;
    Word left = firstWordOf(instruction, 1);
    if (operation == "NOT_B32")
      return left ? Word(~*left) : std::nullopt;
    Word right = firstWordOf(instruction, 2);
    if (operation == "AND_B32" && (left == 0U || right == 0U))
      return 0;
    if (operation == "OR_B32" && (left == allOnes || right == allOnes))
      return allOnes;
    if (!left || !right)
      return std::nullopt;
    if (operation == "XOR_B32")
      return *left ^ *right;
    return operation == "OR_B32" ? *left | *right : *left & *right;
  }

  void replaceByMove(MachineInstr &instruction, StringRef move) {
    for (unsigned opcode = 0; opcode < instructions.getNumOpcodes(); ++opcode)
      if (instructions.getName(opcode) == move) {
        BuildMI(*instruction.getParent(), instruction, instruction.getDebugLoc(),
                instructions.get(opcode), instruction.getOperand(0).getReg())
            .addImm(-1);
        instruction.eraseFromParent();
        hasFolded = true;
        return;
      }
  }

  const TargetInstrInfo &instructions;
  const TargetRegisterInfo &registers;
  DenseMap<Register, Words> known;
};

} // namespace

Outcome foldOrWithAllOnes(MachineFunction &function) {
  OrFolder folder(function);
  for (MachineBasicBlock *block : ReversePostOrderTraversal(&function))
    for (MachineInstr &instruction : make_early_inc_range(*block))
      folder.visit(instruction);
  return Outcome::appliedIf(folder.hasFolded);
}

} // namespace offlink::workarounds
