#ifndef OFFLINK_RUNTIME_STUBS_GPU_TARGET_H
#define OFFLINK_RUNTIME_STUBS_GPU_TARGET_H

#include "runtime-stubs/interpreter/Processor.h"

#include <cstdlib>
#include <string>

namespace offlink::stubs {

/// The GPU that is imitated: an MI200 with ECC on, as they are delivered.
struct Target {
  static constexpr const char *processor = "gfx90a";
  static constexpr const char *productName = "offlink gfx90a interpreter";
  /// Runtimes size their default grids by these, so they are small.
  static constexpr unsigned computeUnits = 4;
  static constexpr unsigned wavesPerComputeUnit = 32;
  static constexpr unsigned megahertz = 1000;

  /// Set by HSA_XNACK=1, as on hardware.
  bool xnack;
  const Processor *model = processors.data();

  static Target choose() {
    const char *xnack = std::getenv("HSA_XNACK");
    return {xnack && std::string_view(xnack) == "1"};
  }

  std::string id() const {
    return std::string(processor) + ":sramecc+:xnack" + (xnack ? "+" : "-");
  }
};

} // namespace offlink::stubs

#endif
