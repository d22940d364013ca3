// Decodes machine code with LLVM's disassembler, each distinct instruction once.
#pragma once

#include "device/verify/Instruction.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/MC/MCTargetOptions.h"

#include <deque>
#include <memory>

namespace llvm {
class MCAsmInfo;
class MCContext;
class MCDisassembler;
class MCInst;
class MCInstrInfo;
class MCRegisterInfo;
class MCSubtargetInfo;
} // namespace llvm

namespace offlink::device::verify {

class Decoder {
public:
  /// Whether this LLVM has a disassembler for the processor.
  static bool supports(llvm::StringRef processor);

  Decoder(llvm::StringRef processor, uint32_t waveSize);
  ~Decoder();

  /// The instruction at the start of `bytes`, which must outlive the decoder.
  const Instruction &decode(llvm::StringRef bytes);

private:
  struct RegisterInfo {
    Operand operand;
    RegisterCounts counts;
    bool isVcc = false, isExec = false, isExecHigh = false, isFlatScratch = false;
  };

  RegisterInfo describe(unsigned reg);
  void translate(const llvm::MCInst &machine, Instruction &instruction);

  unsigned generation;
  uint32_t waveSize;
  llvm::MCTargetOptions targetOptions;
  std::unique_ptr<llvm::MCRegisterInfo> registerInfo;
  std::unique_ptr<llvm::MCAsmInfo> assemblyInfo;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCInstrInfo> instructionInfo;
  std::unique_ptr<llvm::MCContext> context;
  std::unique_ptr<llvm::MCDisassembler> disassembler;

  llvm::DenseMap<unsigned, RegisterInfo> registers;
  llvm::DenseMap<llvm::StringRef, const Instruction *> known;
  std::deque<Instruction> storage;
  const Instruction undecodable{.flow = Instruction::Flow::Unknown};
};

} // namespace offlink::device::verify
