#include "device/verify/Decoder.h"

#include "common/LlvmRelease.h"
#include "common/abi/Amdgpu.h"
#include "device/verify/Opcodes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace offlink::device::verify {

bool Decoder::supports(StringRef processor) { return generationOf(processor) >= 8; }

namespace {

/// These functions began to take a Triple later than the others.
auto tripleForMc(const auto &target, const Triple &triple) {
  if constexpr (requires { target.createMCRegInfo(triple); })
    return triple;
  else
    return triple.str();
}

} // namespace

Decoder::Decoder(StringRef processor, uint32_t waveSize)
    : generation(generationOf(processor)), waveSize(waveSize) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  Triple triple(amdgpu::triple);
  std::string problem;
  const Target &target = *TargetRegistry::lookupTarget(release::tripleArgument(triple), problem);
  auto name = tripleForMc(target, triple);
  StringRef features = generation < 10  ? ""
                       : waveSize == 32 ? "+wavefrontsize32"
                                        : "+wavefrontsize64";
  registerInfo.reset(target.createMCRegInfo(name));
  assemblyInfo.reset(target.createMCAsmInfo(*registerInfo, name, targetOptions));
  subtarget.reset(target.createMCSubtargetInfo(name, processor, features));
  instructionInfo.reset(target.createMCInstrInfo());
  context = std::make_unique<MCContext>(triple, release::forContext(*assemblyInfo),
                                        release::forContext(*registerInfo),
                                        release::forContext(*subtarget));
  disassembler.reset(target.createMCDisassembler(*subtarget, *context));
}

Decoder::~Decoder() = default;

/// The back end's headers are not installed, so registers are told by name: "VGPR4_VGPR5".
Decoder::RegisterInfo Decoder::describe(unsigned reg) {
  auto [entry, isNew] = registers.try_emplace(reg);
  RegisterInfo &info = entry->second;
  if (!isNew)
    return info;
  StringRef name = registerInfo->getName(reg);
  info.operand.kind = Operand::Kind::Untracked;
  info.isExec = name == "EXEC" || name == "EXEC_LO" || name == "EXEC_HI";
  info.isExecHigh = name == "EXEC_HI";
  info.isFlatScratch = name.starts_with("FLAT_SCR");
  info.isVcc = name == "VCC" || name == "VCC_LO" || name == "VCC_HI";
  if (info.isVcc)
    info.operand = {Operand::Kind::Register, uint8_t(name == "VCC" ? 2 : 1),
                    uint16_t(vccLow + (name == "VCC_HI"))};
  else if (name.starts_with("SRC_PRIVATE_BASE"))
    info.operand.kind = Operand::Kind::PrivateBase;
  else if (name.starts_with("SRC_SHARED_BASE"))
    info.operand.kind = Operand::Kind::SharedBase;

  for (auto [prefix, first, end, count] :
       {std::tuple<StringRef, unsigned, unsigned, uint32_t *>("SGPR", 0, vccLow,
                                                              &info.counts.sgprs),
        {"VGPR", firstVgpr, firstAgpr, &info.counts.vgprs},
        {"AGPR", firstAgpr, registerCount, &info.counts.agprs}}) {
    StringRef rest = name;
    unsigned index = 0, words = name.count(prefix);
    if (!rest.consume_front(prefix) || rest.consumeInteger(10, index))
      continue;
    *count = index + words;
    if (first + *count <= end)
      info.operand = {Operand::Kind::Register, uint8_t(words), uint16_t(first + index)};
  }
  return info;
}

void Decoder::translate(const MCInst &machine, Instruction &instruction) {
  const MCInstrDesc &description = instructionInfo->get(machine.getOpcode());
  Opcode opcode{.name = instructionInfo->getName(machine.getOpcode()),
                .generation = generation,
                .mayStore = description.mayStore()};
  for (auto [index, given] : enumerate(machine)) {
    bool isDescribed = index < description.getNumOperands();
    bool isResult = index < description.getNumDefs();
    Operand operand{Operand::Kind::Untracked};
    if (given.isReg()) {
      RegisterInfo info = describe(given.getReg());
      operand = info.operand;
      instruction.registers.include(info.counts);
      instruction.usesVcc |= info.isVcc;
      instruction.namesFlatScratch |= info.isFlatScratch;
      opcode.writesExec |= isResult && info.isExec;
      opcode.namesExecHigh |= info.isExecHigh;
    } else if (given.isImm()) {
      operand = {.kind = Operand::Kind::Constant, .constant = int32_t(given.getImm())};
    }
    if (isResult)
      opcode.results.push_back(operand);
    else if (given.isReg() || (isDescribed && description.operands()[index].RegClass >= 0))
      opcode.sources.push_back(operand);
    else
      opcode.fields.push_back(operand.constant);
  }
  for (MCPhysReg reg : description.implicit_uses())
    instruction.usesVcc |= describe(reg).isVcc;
  bool writesVcc = false;
  for (MCPhysReg reg : description.implicit_defs()) {
    writesVcc |= describe(reg).isVcc;
    opcode.writesExec |= describe(reg).isExec;
  }
  interpretOpcode(opcode, instruction);
  if (writesVcc) {
    instruction.usesVcc = true;
    instruction.steps.push_back(
        {.result = {Operand::Kind::Register, uint8_t(waveSize / 32), vccLow}});
  }
}

const Instruction &Decoder::decode(StringRef bytes) {
  // No instruction is the beginning of another, so the first match is the right one.
  for (size_t size : {4, 8, 12})
    if (const Instruction *instruction = known.lookup(bytes.take_front(size)))
      return *instruction;
  MCInst machine;
  uint64_t size = 0;
  if (disassembler->getInstruction(machine, size, arrayRefFromStringRef(bytes), 0, nulls()) !=
          MCDisassembler::Success ||
      !size || size > bytes.size())
    return undecodable;
  Instruction &instruction = storage.emplace_back();
  instruction.size = size;
  translate(machine, instruction);
  known[bytes.take_front(size)] = &instruction;
  return instruction;
}

} // namespace offlink::device::verify
