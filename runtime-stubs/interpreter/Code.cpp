#include "runtime-stubs/interpreter/Code.h"

#include "runtime-stubs/interpreter/MemoryInstruction.h"

#include "llvm-c/Disassembler.h"
#include "llvm-c/Target.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>

using namespace llvm;

namespace offlink::stubs {
namespace {

constexpr unsigned longestInstruction = 12;

LLVMDisasmContextRef makeDisassembler(Isa isa) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  return LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", isa.processor->name,
                                     isa.waveSize == 32 ? "+wavefrontsize32,-wavefrontsize64"
                                                        : "+wavefrontsize64,-wavefrontsize32",
                                     nullptr, 0, nullptr, nullptr);
}

/// A wave of 32 has no use for the upper half of EXEC, and the interpreter needs it to be zero.
Action keepExecNarrow(Action action, const Syntax &syntax) {
  bool mayWiden = syntax.mnemonic.ends_with("exec_b64");
  if (!syntax.operands.empty())
    mayWiden |= syntax.operands[0].kind == Operand::Kind::Scalar &&
                syntax.operands[0].index + syntax.operands[0].count > Exec + 1;
  if (syntax.isa.waveSize == maxWaveSize || !mayWiden)
    return action;
  return [action = std::move(action)](Wave &wave) {
    action(wave);
    wave.scalars[Exec + 1] = 0;
  };
}

Action bindAnyFamily(const Syntax &syntax) {
  for (auto *bindFamily : {bindControl, bindIndexing, bindScalar, bindMemory, bindCrossLane,
                           bindMatrix, bindWaveMatrix, bindVector}) {
    Syntax remaining = syntax;
    if (Action action = bindFamily(remaining); action && !remaining.hasModifiersLeft())
      return keepExecNarrow(std::move(action), syntax);
  }
  return [](Wave &wave) { wave.stop("unknown instruction"); };
}

InstructionKind kindOf(Syntax syntax) {
  if (syntax.mnemonic == "s_barrier")
    return InstructionKind::Barrier;
  std::optional<MemoryInstruction> memory = MemoryInstruction::parse(syntax);
  if (!memory)
    return InstructionKind::Other;
  if (memory->operation == MemoryInstruction::Operation::Atomic)
    return InstructionKind::Atomic;
  switch (memory->transfers.front().addressing.kind) {
  case Addressing::Kind::Lds:
    return InstructionKind::Lds;
  case Addressing::Kind::Flat:
    return InstructionKind::Flat;
  case Addressing::Kind::Global:
    return InstructionKind::Global;
  case Addressing::Kind::Scratch:
    return InstructionKind::Scratch;
  case Addressing::Kind::Buffer:
    break;
  }
  // Where the hardware does not set scratch up, compilers reach it as a buffer.
  return syntax.isa.processor->setsUpScratch ? InstructionKind::Global : InstructionKind::Scratch;
}

} // namespace

Code::Code(const Region &segment, Isa isa)
    : isa(isa), segment(segment), disassembler(makeDisassembler(isa)),
      byAddress((segment.size + 3) / 4) {}

Code::~Code() { LLVMDisasmDispose(disassembler); }

uint32_t Code::wordAt(uint64_t address) const {
  uint32_t word = 0;
  std::memcpy(&word, pointerTo(address), std::min<uint64_t>(segment.bytesFrom(address), 4));
  return word;
}

Code::Disassembly Code::disassemble(uint64_t address) const {
  std::array<char, 256> text;
  unsigned size =
      LLVMDisasmInstruction(disassembler, pointerTo<uint8_t>(address), segment.bytesFrom(address),
                            address, text.data(), text.size());
  if (size == 0)
    return {".long 0x" + utohexstr(wordAt(address), /*LowerCase=*/true), 4};
  return {StringRef(text.data()).trim().str(), size};
}

Instruction *Code::decode(uint64_t address) {
  std::string_view rest(pointerTo<char>(address), segment.bytesFrom(address));
  for (unsigned size = 4; size <= longestInstruction; size += 4)
    if (auto found = byEncoding.find(rest.substr(0, size)); found != byEncoding.end())
      return &found->second;
  auto [text, size] = disassemble(address);
  Syntax syntax(text, wordAt(address), isa);
  Instruction instruction = {bindAnyFamily(syntax), uint8_t(size), kindOf(syntax),
                             uint32_t(byEncoding.size()), syntax.registersUsed()};
  return &(byEncoding[rest.substr(0, size)] = std::move(instruction));
}

} // namespace offlink::stubs
