#include "host/output/HostCodegen.h"

#include "common/Errors.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace offlink::host {

Expected<std::string> compileForHost(Module &module) {
  Triple triple(module.getTargetTriple());
  if (!triple.isOSBinFormatELF() || !triple.isArch64Bit() || !triple.isLittleEndian())
    return failure("the host " + triple.str() +
                   " is not supported: it must be 64-bit, little-endian ELF");
  std::string problem;
  const Target *target = TargetRegistry::lookupTarget(module.getTargetTriple(), problem);
  if (!target)
    return failure("cannot generate code for " + triple.str() + ": " + problem);
  TargetOptions options;
  options.UseInitArray = true;
  std::unique_ptr<TargetMachine> machine(target->createTargetMachine(
      module.getTargetTriple(), "", "", options, Reloc::PIC_, std::nullopt, CodeGenOptLevel::None));
  module.setDataLayout(machine->createDataLayout());

  SmallString<0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile))
    return failure("cannot write object files for " + triple.str());
  passes.run(module);
  return std::string(object);
}

} // namespace offlink::host
