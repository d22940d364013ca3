// Finds the places where code forms an address from the program counter. They are all that changes
// in a function when the linker moves it.
#pragma once

#include "device/verify/Image.h"

namespace offlink::device::verify {

/// s_getpc_b64, then s_add_u32 and s_addc_u32 of a distance to its two halves.
struct Site {
  enum class Kind : uint8_t {
    /// Data from which no function can be reached.
    Plain,
    /// A place in the same function.
    Inner,
    /// Another function, or data that holds addresses.
    Pointer,
  };

  /// The offsets of the three instructions in their function.
  uint32_t start, lowAdd, highAdd;
  uint64_t target;
  Kind kind = Kind::Plain;
  /// For an inner site, the target's offset in the function.
  uint32_t innerOffset = 0;

  /// Leaves out the target, so that what is cached holds wherever the function lies.
  static void fields(auto &self, auto &visit) {
    visit(self.start, self.lowAdd, self.highAdd, self.kind, self.innerOffset);
  }
};

/// All that a function's summary depends on, besides the processor.
struct FunctionCode {
  /// With the distances of the sites set to zero.
  std::string bytes;
  std::vector<Site> sites;
  bool isKernel = false;
  /// Where firmware that preloads arguments enters the kernel; otherwise 0.
  uint32_t secondEntry = 0;
  uint32_t waveSize = 64;
  /// What the stack pointer advances by for one byte of each work-item.
  uint32_t stackScale = 1;

  static void fields(auto &self, auto &visit) {
    visit(self.bytes, self.sites, self.isKernel, self.secondEntry, self.waveSize, self.stackScale);
  }
};

/// One result for each function. This matches words without decoding, so it may take part of
/// another instruction for a site. findControlFlow rejects such a function.
std::vector<FunctionCode> findAddressSites(const Image &image);

} // namespace offlink::device::verify
