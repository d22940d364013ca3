// The wrapper's part in a HIP compile that the pass plugin delegates. See docs/compiling.md.
#pragma once

#include "device/Request.h"
#include "device/Result.h"

namespace offlink::wrapper {

/// Tells the plugin that clang should compile the module itself.
class Declined : public llvm::ErrorInfo<Declined, llvm::StringError> {
public:
  explicit Declined(llvm::Error cause)
      : ErrorInfo(llvm::toString(std::move(cause)), llvm::inconvertibleErrorCode()) {}

  // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): only its address is used.
  static inline char ID = 0;
};

/// As device::linkImages, but the only messages are the warnings that the plugin can repeat, on
/// standard output. Any other is an error, so that clang gives it in its own words.
llvm::Expected<std::vector<device::Image>>
linkForCompiler(llvm::ArrayRef<device::ImageRequest> requests, const device::LinkOptions &options,
                device::Services services);

/// Whether the request is only for an image that the plugin has had compiled already.
bool isFinished(const device::ImageRequest &request);

/// As device::linkImages, where some requests are finished.
llvm::Expected<std::vector<device::Image>>
takeFinishedImages(llvm::ArrayRef<device::ImageRequest> requests,
                   const device::LinkOptions &options, const device::Services &services);

} // namespace offlink::wrapper
