#include "common/format/FinishedImage.h"
#include "common/Errors.h"
#include "common/abi/CompileStep.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ObjectFile.h"

using namespace llvm;

namespace offlink {
namespace {

Error noImage() { return failure("it lacks the image that offlink compiled"); }

Expected<std::string> takeFromBitcode(MemoryBufferRef input) {
  LLVMContext context;
  auto module = parseBitcodeFile(input, context);
  if (!module)
    return module.takeError();
  const GlobalVariable *image = (*module)->getNamedGlobal(compile_step::imageName);
  if (!image || !image->hasInitializer() || !isa<ConstantDataArray>(image->getInitializer()))
    return noImage();
  return cast<ConstantDataArray>(image->getInitializer())->getRawDataValues().str();
}

Expected<std::string> takeFromObject(MemoryBufferRef input) {
  auto object = object::ObjectFile::createELFObjectFile(input);
  if (!object)
    return object.takeError();
  for (object::SectionRef section : (*object)->sections())
    if (expectedToOptional(section.getName()) == compile_step::imageSection)
      if (auto contents = expectedToOptional(section.getContents()))
        return contents->str();
  return noImage();
}

} // namespace

bool holdsFinishedImage(StringRef bytes) { return bytes.contains(compile_step::linkerDemand); }

Expected<std::string> takeFinishedImage(StringRef bytes) {
  // The readers need their input aligned.
  auto input = MemoryBuffer::getMemBufferCopy(bytes);
  return identify_magic(bytes) == file_magic::bitcode ? takeFromBitcode(*input)
                                                      : takeFromObject(*input);
}

} // namespace offlink
