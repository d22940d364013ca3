#include "device/describe/Occupancy.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offlink::device {
namespace {

struct Hardware {
  /// Beginnings of processor names. The first row that fits counts.
  StringLiteral processors;
  unsigned maxWaves;
  /// For waves of 64; those of 32 get twice as many. The descriptor counts in `encodedVgprs`.
  unsigned vgprs, vgprGranule, encodedVgprs;
  /// 0 if every wave has its own.
  unsigned sgprs;
  unsigned ldsBytes, ldsGranule;
  /// A compute unit has two SIMDs instead of four, and two of them may work as one.
  bool pairsUnits = false;
};

constexpr unsigned kib = 1024;
constexpr Hardware hardwareTable[] = {
    {"gfx60", 10, 256, 4, 4, 512, 32 * kib, 256},
    {"gfx70", 10, 256, 4, 4, 512, 64 * kib, 512},
    {"gfx90a gfx94 gfx9-4-", 8, 512, 8, 8, 800, 64 * kib, 512},
    {"gfx950", 8, 512, 8, 8, 800, 160 * kib, 1280},
    {"gfx80 gfx81 gfx90 gfx9-", 10, 256, 4, 4, 800, 64 * kib, 512},
    {"gfx101 gfx10-1-", 20, 512, 4, 4, 0, 64 * kib, 512, true},
    {"gfx1100 gfx1101 gfx1151 gfx120 gfx12-generic", 16, 768, 12, 4, 0, 64 * kib, 512, true},
    {"gfx103 gfx10-3- gfx110 gfx115 gfx11-generic", 16, 512, 8, 4, 0, 64 * kib, 512, true},
};

constexpr uint32_t vgprBlocksMask = 0x3f, workgroupProcessorMode = 1U << 29;
constexpr unsigned barriersPerUnit = 16;

const Hardware *findHardware(StringRef processor) {
  for (const Hardware &hardware : hardwareTable)
    for (StringRef start : split(hardware.processors, ' '))
      if (processor.starts_with(start))
        return &hardware;
  return nullptr;
}

} // namespace

SmallVector<StringRef, 4> Occupancy::limitedBy() const {
  SmallVector<StringRef, 4> resources;
  for (const Limit &limit : limits)
    if (limit.waves == waves && waves < maxWaves)
      resources.push_back(limit.resource);
  return resources;
}

std::optional<Occupancy> computeOccupancy(StringRef processor, const Resources &resources,
                                          uint32_t rsrc1) {
  const Hardware *hardware = findHardware(processor);
  if (!hardware || (resources.wavefrontSize != 32 && resources.wavefrontSize != 64))
    return std::nullopt;
  Occupancy occupancy{.waves = hardware->maxWaves, .maxWaves = hardware->maxWaves};
  auto limit = [&](StringRef resource, uint64_t waves) {
    occupancy.limits.push_back({resource, unsigned(std::min<uint64_t>(waves, hardware->maxWaves))});
    occupancy.waves = std::min(occupancy.waves, occupancy.limits.back().waves);
  };

  unsigned widening = 64 / resources.wavefrontSize;
  unsigned vgprs = ((rsrc1 & vgprBlocksMask) + 1) * hardware->encodedVgprs * widening;
  limit("VGPRs", hardware->vgprs * widening / alignTo(vgprs, hardware->vgprGranule * widening));
  bool sharesSgprs = hardware->sgprs != 0 && resources.sgprs != 0;
  limit("SGPRs", sharesSgprs ? hardware->sgprs / resources.sgprs : hardware->maxWaves);

  // The other limits are on whole workgroups, whose waves spread over the SIMDs that share LDS.
  unsigned units = hardware->pairsUnits && (rsrc1 & workgroupProcessorMode) ? 2 : 1;
  unsigned simds = hardware->pairsUnits ? 2 * units : 4;
  uint64_t groupWaves =
      divideCeil(std::max(resources.maxWorkgroupSize, 1U), resources.wavefrontSize);
  auto wavesOf = [&](uint64_t groups) { return divideCeil(groups * groupWaves, simds); };
  uint64_t lds = alignTo(uint64_t(resources.ldsBytes), hardware->ldsGranule);
  limit("LDS", lds != 0 ? wavesOf(hardware->ldsBytes * units / lds) : hardware->maxWaves);
  uint64_t groups = hardware->maxWaves * simds / groupWaves;
  if (groupWaves > 1)
    groups = std::min<uint64_t>(groups, barriersPerUnit * units);
  limit("workgroup size", wavesOf(groups));
  return occupancy;
}

} // namespace offlink::device
