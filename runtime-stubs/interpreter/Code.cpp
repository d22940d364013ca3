#include "runtime-stubs/interpreter/Code.h"

#include "llvm-c/Disassembler.h"
#include "llvm-c/Target.h"
#include "llvm/ADT/StringExtras.h"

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
    : segment(segment), functions(std::move(functions)), byAddress((segment.size + 3) / 4) {}

uint64_t Code::bitsAt(uint64_t address) const {
  uint64_t bits = 0;
  std::memcpy(&bits, pointerTo(address), std::min<uint64_t>(segment.bytesFrom(address), 8));
  return bits;
}

Code::Disassembly Code::disassemble(uint64_t address) const {
  std::array<char, 256> text;
  unsigned size =
      LLVMDisasmInstruction(disassembler(), pointerTo<uint8_t>(address), segment.bytesFrom(address),
                            address, text.data(), text.size());
  if (size == 0)
    return {".long 0x" + utohexstr(uint32_t(bitsAt(address)), /*LowerCase=*/true), 4};
  return {StringRef(text.data()).trim().str(), size};
}

Instruction *Code::decode(uint64_t address) {
  std::array<uint64_t, 2> encodings = {uint32_t(bitsAt(address)), bitsAt(address)};
  for (size_t i = 0; i < encodings.size(); ++i)
    if (auto found = byEncoding[i].find(encodings[i]); found != byEncoding[i].end())
      return &found->second;
  auto [text, size] = disassemble(address);
  Syntax syntax(text, encodings[0]);
  bool isLong = size > 4;
  return &(byEncoding[isLong][encodings[isLong]] = {bindAnyFamily(syntax), size,
                                                    syntax.registersUsed()});
}

std::string Code::describe(uint64_t address) const {
  std::string name = ".text";
  uint64_t offset = address - segment.begin;
  if (auto next = functions.upper_bound(address); next != functions.begin()) {
    name = (--next)->second;
    offset = address - next->first;
  }
  return (Twine("'") + disassemble(address).text + "' at " + name + "+0x" +
          Twine::utohexstr(offset))
      .str();
}

} // namespace offlink::stubs
