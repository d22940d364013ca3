#include "device/compile/LoadPiece.h"

#include "device/compile/Confinement.h"
#include "device/index/Prepare.h"

#include "llvm/Bitcode/BitcodeReader.h"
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

} // namespace

Expected<std::unique_ptr<Module>> loadPiece(const Job &job, size_t number, Module &slice) {
  auto piece =
      parseBitcodeFile(MemoryBufferRef(job.pieces[number], "an input"), slice.getContext());
  if (!piece)
    return piece.takeError();
  // A whole image's pieces are its inputs, which no cutter has prepared.
  if (job.settings.wholeImage)
    prepareModule(**piece);
  (*piece)->setTargetTriple(slice.getTargetTriple());
  (*piece)->setDataLayout(slice.getDataLayout());
  keepStrictestAlignment(**piece, slice);
  if (number == job.directives.runtimePiece)
    markAsRuntime(**piece);
  return piece;
}

} // namespace offlink::device
