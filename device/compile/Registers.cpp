#include "device/compile/Registers.h"

#include "common/LlvmRelease.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace offlink::device {

/// The back end's headers are not installed, so registers are told by name: "VGPR4_VGPR5".
RegisterCounts RegisterCounter::countsFor(unsigned reg) {
  auto [entry, isNew] = known.try_emplace(reg);
  RegisterCounts &counts = entry->second;
  if (!isNew || !reg)
    return counts;
  for (StringRef part :
       split(release::fromMachine(machine.getMCRegisterInfo()).getName(reg), '_')) {
    uint32_t *count = part.consume_front("VGPR")   ? &counts.vgprs
                      : part.consume_front("AGPR") ? &counts.agprs
                      : part.consume_front("SGPR") ? &counts.sgprs
                                                   : nullptr;
    if (uint32_t index = 0; count && to_integer(part, index, 10))
      *count = std::max(*count, index + 1);
  }
  return counts;
}

RegisterCounts RegisterCounter::decode(StringRef code, const MCSubtargetInfo &subtarget) {
  MCContext context(machine.getTargetTriple(), machine.getMCAsmInfo(), machine.getMCRegisterInfo(),
                    release::forContext(subtarget));
  std::unique_ptr<MCDisassembler> disassembler(
      machine.getTarget().createMCDisassembler(subtarget, context));
  RegisterCounts counts;
  constexpr uint64_t wordBytes = 4;
  for (ArrayRef<uint8_t> rest = arrayRefFromStringRef(code); rest.size() >= wordBytes;) {
    MCInst instruction;
    uint64_t size = 0;
    if (disassembler->getInstruction(instruction, size, rest, 0, nulls()) ==
        MCDisassembler::Success)
      for (const MCOperand &operand : instruction)
        if (operand.isReg())
          counts.include(countsFor(operand.getReg()));
    rest = rest.drop_front(std::clamp<uint64_t>(size, wordBytes, rest.size()));
  }
  return counts;
}

Expected<std::vector<std::pair<std::string, RegisterCounts>>>
RegisterCounter::decodeFunctions(MemoryBufferRef object,
                                 function_ref<const MCSubtargetInfo &(StringRef)> subtargetOf) {
  Expected<object::ELF64LEObjectFile> file = object::ELF64LEObjectFile::create(object);
  if (!file)
    return file.takeError();
  std::vector<std::pair<std::string, RegisterCounts>> functions;
  for (object::ELFSymbolRef symbol : file->symbols()) {
    if (symbol.getELFType() != ELF::STT_FUNC || !symbol.getSize())
      continue;
    StringRef name, text;
    uint64_t offset = 0;
    object::section_iterator section = file->section_end();
    if (Error error = joinErrors(
            symbol.getName().moveInto(name),
            joinErrors(symbol.getValue().moveInto(offset), symbol.getSection().moveInto(section))))
      return error;
    if (section == file->section_end())
      continue;
    if (Error error = section->getContents().moveInto(text))
      return error;
    functions.emplace_back(name, decode(text.substr(offset, symbol.getSize()), subtargetOf(name)));
  }
  return functions;
}

} // namespace offlink::device
