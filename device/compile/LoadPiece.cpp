#include "device/compile/LoadPiece.h"

#include "device/compile/Confinement.h"

#include "llvm/Bitcode/BitcodeReader.h"

using namespace llvm;

namespace offlink::device {

Expected<std::unique_ptr<Module>> loadPiece(const Job &job, size_t number, const Module &slice) {
  auto piece =
      parseBitcodeFile(MemoryBufferRef(job.pieces[number], "an input"), slice.getContext());
  if (!piece)
    return piece.takeError();
  (*piece)->setTargetTriple(slice.getTargetTriple());
  (*piece)->setDataLayout(slice.getDataLayout());
  if (number == job.directives.runtimePiece)
    markAsRuntime(**piece);
  return piece;
}

} // namespace offlink::device
