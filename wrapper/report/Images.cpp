#include "wrapper/report/Images.h"

#include "common/LlvmRelease.h"
#include "host/Symbols.h"
#include "host/package/Bitcode.h"

#include "llvm/BinaryFormat/Magic.h"

using namespace llvm;

namespace offlink::wrapper {

Expected<ImageDescription> describeImage(StringRef bytes) {
  if (bytes.starts_with("\177ELF"))
    return describeElf(bytes);
  file_magic magic = identify_magic(bytes);
  if (magic == file_magic::cuda_fatbinary)
    return ImageDescription{.format = "CUDA fat binary", .listsKernels = false};
  if (magic == file_magic::spirv_object)
    return ImageDescription{.format = "SPIR-V", .listsKernels = false};
  if (magic != file_magic::bitcode)
    return ImageDescription{.format = bytes.contains("\n.target sm_") ? "PTX" : "unknown",
                            .listsKernels = false};
  if (unsigned producer = host::bitcodeRelease(bytes); producer > release::major)
    return ImageDescription{.format = "bitcode of LLVM " + std::to_string(producer),
                            .listsKernels = false};

  Expected<host::BitcodeDescription> module = host::describeBitcode(bytes);
  if (!module)
    return module.takeError();
  ImageDescription image{"bitcode", module->triple, module->arch};
  for (std::string &name : module->kernels)
    image.kernels.push_back({.name = std::move(name)});
  return image;
}

} // namespace offlink::wrapper
