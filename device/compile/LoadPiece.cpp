#include "device/compile/LoadPiece.h"

#include "common/abi/Amdgpu.h"
#include "common/abi/WaveSize.h"
#include "common/ir/RuntimeMark.h"
#include "device/index/Functions.h"
#include "device/prepare/Prepare.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// Files may declare one dynamic LDS array with different types, and linking keeps the first.
void keepStrictestAlignment(const Module &piece, Module &slice) {
  const DataLayout &layout = slice.getDataLayout();
  auto alignmentOf = [&](const GlobalVariable &variable) {
    return layout.getValueOrABITypeAlignment(variable.getAlign(), variable.getValueType());
  };
  for (const GlobalVariable &variable : piece.globals())
    if (variable.isDeclaration() && variable.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS)
      if (GlobalVariable *known = slice.getNamedGlobal(variable.getName());
          known && known->isDeclaration())
        known->setAlignment(std::max(alignmentOf(*known), alignmentOf(variable)));
}

/// A function's own list of features replaces the machine's, so each must be told its size.
void setWaveSize(Module &piece, unsigned size, StringRef machineFeatures) {
  for (Function &function : piece) {
    Attribute own = function.getFnAttribute("target-features");
    if (function.isDeclaration() || waveSizeIn(own.getValueAsString()))
      continue;
    unsigned stated = statedWaveSize(function);
    function.addFnAttr("target-features",
                       withWaveSize(own.isValid() ? own.getValueAsString() : machineFeatures,
                                    stated ? stated : size));
  }
  // Its library was chosen before it was known which code would use it. A local copy is clang's.
  if (GlobalVariable *control = piece.getNamedGlobal(waveSizeControl);
      control && control->hasInitializer() && control->getValueType()->isIntegerTy() &&
      !control->hasLocalLinkage())
    control->setInitializer(ConstantInt::get(control->getValueType(), size == 64));
}

/// LLVM 19 leaves this to the back end, too late for the runtime's loops and divisions.
void foldWaveSize(Module &runtime, unsigned size) {
  if (Function *query = runtime.getFunction("llvm.amdgcn.wavefrontsize"))
    for (User *call : make_early_inc_range(query->users())) {
      call->replaceAllUsesWith(ConstantInt::get(call->getType(), size));
      cast<Instruction>(call)->eraseFromParent();
    }
}

} // namespace

Expected<std::unique_ptr<Module>> loadPiece(const Job &job, size_t number, Module &slice) {
  auto piece =
      parseBitcodeFile(MemoryBufferRef(job.pieces[number], "an input"), slice.getContext());
  if (!piece)
    return piece.takeError();
  // A whole image's pieces are its inputs, which no cutter has prepared.
  if (job.settings.wholeImage)
    if (Error error = prepareModule(**piece, job.settings.selection()))
      return error;
  (*piece)->setTargetTriple(slice.getTargetTriple());
  (*piece)->setDataLayout(slice.getDataLayout());
  if ((*piece)->getModuleFlag(amdgpu::codeObjectVersionFlag))
    (*piece)->setModuleFlag(
        Module::Error, amdgpu::codeObjectVersionFlag,
        ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(slice.getContext()),
                                                 job.settings.codeObjectVersion)));
  keepStrictestAlignment(**piece, slice);
  if (number < job.directives.waveSizes.size())
    setWaveSize(**piece, job.directives.waveSizes[number], job.settings.features);
  if (number != job.directives.runtimePiece)
    return piece;
  markAsRuntime(**piece);
  if (number < job.directives.waveSizes.size())
    foldWaveSize(**piece, job.directives.waveSizes[number]);
  else if (!hasTwoWaveSizes(job.settings.processor))
    foldWaveSize(**piece, 64);
  return piece;
}

} // namespace offlink::device
