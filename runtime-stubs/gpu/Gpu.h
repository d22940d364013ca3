#ifndef OFFLINK_RUNTIME_STUBS_GPU_GPU_H
#define OFFLINK_RUNTIME_STUBS_GPU_GPU_H

#include "runtime-stubs/gpu/Image.h"
#include "runtime-stubs/gpu/Statistics.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <hsa/hsa.h>

namespace offlink::stubs {

class Sanitizer;

/// The one GPU of this process, which the HSA and the HIP stand-in share.
class Gpu {
public:
  /// Never destroyed, since runtimes use it while the process exits.
  static Gpu &get();

  const Target target;
  /// Null without --sanitize.
  Sanitizer *const sanitizer;
  Memory memory;

  llvm::Expected<Image *> load(llvm::StringRef file);
  void unload(Image *image);

  /// Runs the kernel that a packet names, to its end. Kernels may read the packet and the queue, so
  /// both lie in `memory`. `serveHost` is as in DispatchOptions.
  llvm::Error run(const hsa_kernel_dispatch_packet_t &packet, uint64_t queue,
                  llvm::function_ref<bool()> serveHost);

  /// Prints what was asked for, and gives the process status 70 if the sanitizer has spoken.
  void finish() const;

private:
  Gpu();

  /// Held for the whole of a dispatch.
  std::mutex mutex;
  std::vector<std::unique_ptr<Image>> images;
  std::map<uint64_t, const Symbol *> kernelsByDescriptor;
  uint64_t launches = 0;
  Statistics statistics;
};

/// A kernel or variable as messages name it: quoted, and also demangled if that differs.
std::string quote(llvm::StringRef symbol);

/// Prints on stderr, after what the program has printed so far.
void say(const llvm::Twine &message);
void warn(const llvm::Twine &message);

/// Reports a fault of the program or its image and ends the process, as a C interface has no way to
/// return a message and many programs ignore its status.
[[noreturn]] void stopProgram(const llvm::Twine &message);
[[noreturn]] void stopForMissingKernel(llvm::StringRef name);

inline void stopOnError(llvm::Error error) {
  if (error)
    stopProgram(llvm::toString(std::move(error)));
}

template <class T> T stopOnError(llvm::Expected<T> value) {
  stopOnError(value.takeError());
  return std::move(*value);
}

} // namespace offlink::stubs

#endif
