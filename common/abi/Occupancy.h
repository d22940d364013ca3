// How many waves of a kernel fit on one SIMD of an AMD GPU.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace offlink {

struct Processor;

/// As the metadata states them. Where AGPRs and VGPRs share a file, `vgprs` includes both.
struct Resources {
  uint32_t vgprs = 0, agprs = 0, sgprs = 0;
  uint32_t vgprSpills = 0, sgprSpills = 0;
  /// For each work-item. With `dynamicStack`, more may be needed.
  uint32_t scratchBytes = 0;
  bool dynamicStack = false;
  /// For each workgroup, without what is requested at launch.
  uint32_t ldsBytes = 0;
  uint32_t argumentBytes = 0, wavefrontSize = 0, maxWorkgroupSize = 0;

  auto operator<=>(const Resources &) const = default;
};

/// In waves for each SIMD, with workgroups of the largest size that the kernel allows.
struct Occupancy {
  struct Limit {
    llvm::StringRef resource;
    unsigned waves;
    /// The most of the resource that would allow one more wave. 0 if nothing would.
    uint32_t mostForNextWave = 0;
  };

  unsigned waves = 0, maxWaves = 0;
  /// What each resource alone would allow.
  llvm::SmallVector<Limit, 4> limits;

  /// The resources that keep `waves` below `maxWaves`.
  llvm::SmallVector<llvm::StringRef, 4> limitedBy() const;
};

/// `rsrc1` is COMPUTE_PGM_RSRC1 of the kernel's descriptor, which is what the hardware obeys.
/// Returns nothing for an unknown processor.
std::optional<Occupancy> computeOccupancy(llvm::StringRef processor, const Resources &resources,
                                          uint32_t rsrc1);

/// The largest work-group for which one compute unit has the vector registers.
uint32_t mostWorkItems(const Processor &processor, uint32_t wavefrontSize, uint32_t rsrc1);

} // namespace offlink
