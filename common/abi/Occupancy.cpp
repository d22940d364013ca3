#include "common/abi/Occupancy.h"

#include "common/abi/Processor.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offlink {
namespace {

constexpr unsigned barriersPerUnit = 16;

unsigned wavesByVgprs(const Processor &processor, uint32_t wavefrontSize, uint32_t rsrc1) {
  unsigned vgprs =
      (AMDHSA_BITS_GET(rsrc1, amdhsa::COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT) + 1) *
      processor.vectorBlock(wavefrontSize == 32);
  return processor.wavesWith(vgprs, wavefrontSize);
}

unsigned unitsOfGroup(const Processor &processor, uint32_t rsrc1) {
  bool pairsUnits = processor.family == Processor::Family::Rdna;
  return pairsUnits && (rsrc1 & amdhsa::COMPUTE_PGM_RSRC1_GFX10_PLUS_WGP_MODE) ? 2 : 1;
}

unsigned simdsOfGroup(const Processor &processor, uint32_t rsrc1) {
  return processor.family == Processor::Family::Rdna ? 2 * unitsOfGroup(processor, rsrc1) : 4;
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
  const Processor *hardware = Processor::find(processor);
  if (!hardware || (resources.wavefrontSize != 32 && resources.wavefrontSize != 64))
    return std::nullopt;
  Occupancy occupancy{.waves = hardware->maxWaves, .maxWaves = hardware->maxWaves};
  auto limit = [&](StringRef resource, uint64_t waves) {
    occupancy.limits.push_back({resource, unsigned(std::min<uint64_t>(waves, hardware->maxWaves))});
    occupancy.waves = std::min(occupancy.waves, occupancy.limits.back().waves);
  };

  limit("VGPRs", wavesByVgprs(*hardware, resources.wavefrontSize, rsrc1));
  bool sharesSgprs = hardware->sgprs != 0 && resources.sgprs != 0;
  limit("SGPRs", sharesSgprs ? hardware->sgprs / resources.sgprs : hardware->maxWaves);

  // The other limits are on whole workgroups, whose waves spread over the SIMDs that share LDS.
  unsigned units = unitsOfGroup(*hardware, rsrc1), simds = simdsOfGroup(*hardware, rsrc1);
  uint64_t groupWaves =
      divideCeil(std::max(resources.maxWorkgroupSize, 1U), resources.wavefrontSize);
  auto wavesOf = [&](uint64_t groups) { return divideCeil(groups * groupWaves, simds); };
  uint64_t lds = alignTo(uint64_t(resources.ldsBytes), hardware->ldsGranule);
  limit("LDS", lds != 0 ? wavesOf(hardware->ldsBytes * units / lds) : hardware->maxWaves);
  uint64_t groups = hardware->maxWaves * simds / groupWaves;
  if (groupWaves > 1)
    groups = std::min<uint64_t>(groups, barriersPerUnit * units);
  limit("workgroup size", wavesOf(groups));

  if (unsigned next = occupancy.waves + 1; next <= hardware->maxWaves) {
    unsigned widening = 64 / resources.wavefrontSize;
    uint64_t nextGroups = occupancy.waves * simds / groupWaves + 1;
    const uint64_t most[] = {
        alignDown(hardware->vgprs * widening / next, hardware->vgprGranule * widening),
        hardware->sgprs / next,
        alignDown(hardware->ldsBytes * units / nextGroups, hardware->ldsGranule),
        // One wave for each SIMD leaves no slot over.
        uint64_t{simds} * resources.wavefrontSize};
    for (auto [each, amount] : zip_equal(occupancy.limits, most))
      each.mostForNextWave = amount;
  }
  return occupancy;
}

uint32_t mostWorkItems(const Processor &processor, uint32_t wavefrontSize, uint32_t rsrc1) {
  return wavesByVgprs(processor, wavefrontSize, rsrc1) * simdsOfGroup(processor, rsrc1) *
         wavefrontSize;
}

} // namespace offlink
