#include "wrapper/report/Images.h"

#include "host/Release.h"
#include "host/Symbols.h"
#include "host/package/Bitcode.h"

#include "llvm/BinaryFormat/Magic.h"

using namespace llvm;

namespace offlink::wrapper {

Expected<device::ImageDescription> describeImage(StringRef bytes) {
  if (bytes.starts_with("\177ELF"))
    return device::describeElf(bytes);
  file_magic magic = identify_magic(bytes);
  if (magic == file_magic::cuda_fatbinary)
    return device::ImageDescription{.format = "CUDA fat binary", .listsKernels = false};
  if (magic == file_magic::spirv_object)
    return device::ImageDescription{.format = "SPIR-V", .listsKernels = false};
  if (magic != file_magic::bitcode)
    return device::ImageDescription{.format = bytes.contains("\n.target sm_") ? "PTX" : "unknown",
                                    .listsKernels = false};
  if (unsigned producer = host::bitcodeRelease(bytes); producer > host::release::major)
    return device::ImageDescription{.format = "bitcode of LLVM " + std::to_string(producer),
                                    .listsKernels = false};

  Expected<host::BitcodeDescription> module = host::describeBitcode(bytes);
  if (!module)
    return module.takeError();
  device::ImageDescription image{"bitcode", module->triple, module->arch};
  for (std::string &name : module->kernels)
    image.kernels.push_back({.name = std::move(name)});
  return image;
}

} // namespace offlink::wrapper
