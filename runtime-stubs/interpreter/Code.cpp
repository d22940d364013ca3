#include "runtime-stubs/interpreter/Code.h"

#include "llvm-c/Disassembler.h"
#include "llvm-c/Target.h"
#include "llvm/ADT/Twine.h"

#include <cstring>

using namespace llvm;

namespace offlink::stubs {
namespace {

/// LLVM's disassembler keeps state, which is safe because one dispatch runs at a time.
LLVMDisasmContextRef disassembler() {
  static void *const context = [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
    return LLVMCreateDisasmCPU("amdgcn-amd-amdhsa", "gfx90a", nullptr, 0, nullptr, nullptr);
  }();
  return context;
}

Action bindAnyFamily(const Syntax &syntax) {
  for (auto *bindFamily :
       {bindControl, bindScalar, bindMemory, bindCrossLane, bindMatrix, bindVector}) {
    Syntax remaining = syntax;
    if (Action action = bindFamily(remaining); action && !remaining.hasModifiersLeft())
      return action;
  }
  return [](Wave &wave) { wave.stop("unknown instruction"); };
}

} // namespace

Code::Code(const Region &segment, std::map<uint64_t, std::string> functions)
    : segment(segment), functions(std::move(functions)), instructions((segment.size + 3) / 4) {}

Code::Disassembly Code::disassemble(uint64_t address) const {
  uint64_t available = std::min<uint64_t>(segment.bytesFrom(address), 8);
  uint32_t firstWord = 0;
  std::memcpy(&firstWord, pointerTo(address), std::min<uint64_t>(available, 4));
  std::array<char, 256> text;
  unsigned size = LLVMDisasmInstruction(disassembler(), pointerTo<uint8_t>(address), available,
                                        address, text.data(), text.size());
  if (size == 0)
    return {(".long 0x" + Twine::utohexstr(firstWord)).str(), 4, firstWord};
  return {StringRef(text.data()).trim().str(), size, firstWord};
}

std::unique_ptr<Instruction> Code::decode(uint64_t address) const {
  Disassembly disassembly = disassemble(address);
  Syntax syntax(disassembly.text, disassembly.firstWord);
  return std::make_unique<Instruction>(
      Instruction{bindAnyFamily(syntax), disassembly.size, syntax.registersUsed()});
}

std::string Code::describe(uint64_t address) const {
  std::string name = ".text";
  uint64_t offset = address - segment.begin;
  if (auto next = functions.upper_bound(address); next != functions.begin()) {
    name = (--next)->second;
    offset = address - next->first;
  }
  return ("'" + disassemble(address).text + "' at " + name + "+0x" + Twine::utohexstr(offset))
      .str();
}

} // namespace offlink::stubs
