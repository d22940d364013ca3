#ifndef OFFLINK_RUNTIME_STUBS_GPU_TARGET_H
#define OFFLINK_RUNTIME_STUBS_GPU_TARGET_H

#include "runtime-stubs/gpu/TargetId.h"

#include "llvm/ADT/ArrayRef.h"

#include <mutex>
#include <vector>

namespace offlink::stubs {

/// The GPU that is imitated. It follows `--gpu` and HSA_XNACK, and otherwise the images of the
/// program and of the libraries that are loaded.
///
/// A program that has none may load some later. So the processor stays open until settle() is
/// called, which must happen before anything depends on it.
class Target {
public:
  static constexpr unsigned wavesPerComputeUnit = 32;
  static constexpr unsigned megahertz = 1000;

  static Target choose() { return {}; }

  const Processor *const model = &processor;
  /// Runtimes size their default grids by this, so by default it is small.
  unsigned computeUnits = 4;
  /// Whether kernels may use any host memory.
  bool xnack = false;

  /// `offered` is what the program is about to load, if it is.
  const Processor &settle(llvm::ArrayRef<TargetId> offered = {}) const;

  bool runs(const TargetId &image) const { return image.suits(*model, xnack); }
  TargetId id() const;
  /// The device's own, and then its family's if the program has an image for that.
  std::vector<TargetId> allIds() const;
  std::string productName() const;

  /// The end of a message which says that none of `offered` runs: the device, and what to do.
  std::string explainMismatch(llvm::ArrayRef<TargetId> offered) const;
  /// Ends the process if it has images and none of them runs.
  void requireAnImage() const;

private:
  Target();

  /// What the program and its libraries have images for.
  mutable std::vector<TargetId> images;
  mutable Processor processor = processors.front();
  mutable std::once_flag settled;
};

} // namespace offlink::stubs

#endif
