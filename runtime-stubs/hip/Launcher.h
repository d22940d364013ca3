#ifndef OFFLINK_RUNTIME_STUBS_HIP_LAUNCHER_H
#define OFFLINK_RUNTIME_STUBS_HIP_LAUNCHER_H

#include "runtime-stubs/gpu/Gpu.h"
#include "runtime-stubs/hip/HostServices.h"

#include <atomic>

namespace offlink::stubs {

/// What HIP 6 gives until the program sets a limit, and the most whatever that limit is.
constexpr size_t defaultDynamicStack = 1 << 10, largestDynamicStack = 16 << 10;

struct LaunchShape {
  Extent blocks = {1, 1, 1}, threads = {1, 1, 1};
  uint64_t dynamicLds = 0;
};

/// A kernel's own arguments: a pointer to each, or all of them laid out already.
struct ExplicitArguments {
  void **pointers = nullptr;
  llvm::StringRef packed;
};

/// Turns a HIP launch into a dispatch packet, with the hidden arguments that the metadata lists.
class Launcher {
public:
  /// The least scratch that a kernel with a dynamic stack gets.
  std::atomic<size_t> stackSize = defaultDynamicStack;

  /// Returns when the kernel has ended. A fault ends the program.
  void launch(const Symbol &kernel, const LaunchShape &shape, const ExplicitArguments &arguments);

private:
  void writeArguments(const Symbol &kernel, const LaunchShape &shape,
                      const ExplicitArguments &given, const Buffer &segment);
  uint64_t hiddenValue(llvm::StringRef name, const LaunchShape &shape);

  Gpu &gpu = Gpu::get();
  std::mutex mutex;
  Buffer packet{gpu.memory, sizeof(hsa_kernel_dispatch_packet_t)};
  Buffer queue{gpu.memory, 256};
  /// The state of device malloc, which starts as zeros.
  Buffer heap{gpu.memory, 128 << 10};
  Hostcalls hostcalls{gpu.memory};
  PrintfBuffer printfBuffer{gpu.memory};
};

} // namespace offlink::stubs

#endif
