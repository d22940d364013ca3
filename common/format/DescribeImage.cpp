#include "common/format/DescribeImage.h"

#include "common/LlvmRelease.h"
#include "common/abi/TargetId.h"
#include "common/format/Bitcode.h"
#include "common/format/Elf.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace offlink {
namespace {

bool isKernel(const Function &function) {
  CallingConv::ID convention = function.getCallingConv();
  return convention == CallingConv::AMDGPU_KERNEL || convention == CallingConv::PTX_Kernel ||
         function.hasFnAttribute("kernel");
}

std::string archOf(const Function &function, StringRef triple) {
  TargetId target(triple, function.getFnAttribute("target-cpu").getValueAsString());
  if (!target.isGpu() || target.processor.empty())
    return "";
  for (StringRef feature :
       split(function.getFnAttribute("target-features").getValueAsString(), ','))
    if (isTargetIdFeature(feature.substr(1)))
      target.features[feature.substr(1).str()] = feature.front() == '+';
  return target.arch();
}

Expected<ImageDescription> describeBitcode(StringRef bytes) {
  ImageDescription image{.format = "bitcode"};
  if (Error error = visitModule(bytes, [&](Module &module) {
        image.triple = Triple(module.getTargetTriple()).str();
        for (const Function &function : module) {
          if (image.arch.empty())
            image.arch = archOf(function, image.triple);
          if (isKernel(function) && !function.isDeclaration())
            image.kernels.push_back({.name = function.getName().str()});
        }
        return Error::success();
      }))
    return error;
  return image;
}

bool isPtx(StringRef bytes) { return bytes.contains(("\n.target " + nvidiaProcessorPrefix).str()); }

} // namespace

Expected<ImageDescription> describeImage(StringRef bytes) {
  if (isElf(bytes))
    return describeElf(bytes);
  file_magic magic = identify_magic(bytes);
  if (magic == file_magic::cuda_fatbinary)
    return ImageDescription{.format = "CUDA fat binary", .listsKernels = false};
  if (magic == file_magic::spirv_object)
    return ImageDescription{.format = "SPIR-V", .listsKernels = false};
  if (magic != file_magic::bitcode)
    return ImageDescription{.format = isPtx(bytes) ? "PTX" : "unknown", .listsKernels = false};
  if (unsigned producer = bitcodeRelease(bytes); producer > release::major)
    return ImageDescription{.format = "bitcode of LLVM " + std::to_string(producer),
                            .listsKernels = false};

  return describeBitcode(bytes);
}

} // namespace offlink
