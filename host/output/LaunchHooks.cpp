#include "host/output/LaunchHooks.h"

#include "common/LlvmRelease.h"
#include "common/abi/OpenMP.h"
#include "common/format/ImageDescription.h"
#include "common/format/Symbols.h"
#include "workarounds/runtime/Host.h"

#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace offlink::host {

using embedded::Printing;

std::vector<std::string> LaunchHooks::linkerOptions(bool isRelocatable) const {
  std::vector<std::string> options;
  if (printing != Printing::None || givesHeapPool)
    options.push_back(("--wrap=" + openmp::launchKernel).str());
  // The thread that prints for the destructors outlives the library's own end.
  if (printing == Printing::UntilExit && !isRelocatable)
    append_values(options, "-z", "nodelete");
  return options;
}

bool leavesHeapPoolToHost(const Triple &host, ArrayRef<DeviceImage> images) {
  // The hook is compiled for the processor that offlink runs on.
  if (release::hasDeviceMemoryPool || host.getArch() != Triple(sys::getProcessTriple()).getArch())
    return false;
  // The host registers the variable, so every image must have it.
  return all_of(images, [](const DeviceImage &image) {
    return image.kind != OffloadKind::OpenMP ||
           any_of(skimSymbols(image.contents), [](const Symbol &symbol) {
             return symbol.defined && symbol.name == openmp::memoryPool;
           });
  });
}

uint32_t stackToAskFor(ArrayRef<DeviceImage> images) {
  uint32_t bytes = 0;
  for (const DeviceImage &image : images)
    if (image.kind == OffloadKind::OpenMP && Triple(image.triple).isAMDGCN())
      // Bitcode for the JIT has no stack yet.
      if (std::optional<ImageDescription> found = expectedToOptional(describeElf(image.contents)))
        for (const KernelDescription &kernel : found->kernels)
          bytes =
              std::max(bytes, workarounds::stackToAskFor(kernel.resources.value_or(Resources())));
  return bytes;
}

} // namespace offlink::host
