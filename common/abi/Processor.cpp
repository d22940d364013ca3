// LLVM's installed headers give a processor's name and ISA version. Its sizes, and the members of
// a generic processor, stand only in the back end's private tables, so they are repeated here from
// the AMDGPU user guide and the ISA manuals.
#include "common/abi/Processor.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/TargetParser/TargetParser.h"
#if __has_include("llvm/TargetParser/AMDGPUTargetParser.h")
#include "llvm/TargetParser/AMDGPUTargetParser.h"
#endif

using namespace llvm;

namespace offlink {
namespace {

using enum Processor::Family;
constexpr unsigned kib = 1024;

/// The first row that fits counts.
constexpr Processor processors[] = {
    {"gfx60", EarlyGcn, 10, 256, 4, 512, 32 * kib, 256},
    {"gfx70", EarlyGcn, 10, 256, 4, 512, 64 * kib, 512},
    {"gfx80 gfx81", EarlyGcn, 10, 256, 4, 800, 64 * kib, 512},
    {"gfx90a gfx94 gfx9-4-", UnifiedRegisters, 8, 512, 8, 800, 64 * kib, 512},
    {"gfx950", UnifiedRegisters, 8, 512, 8, 800, 160 * kib, 1280},
    {"gfx90 gfx9-", Gcn, 10, 256, 4, 800, 64 * kib, 512},
    {"gfx101 gfx10-1-", Rdna, 20, 512, 4, 0, 64 * kib, 512},
    {"gfx1100 gfx1101 gfx1151 gfx120 gfx12-generic", Rdna, 16, 768, 12, 0, 64 * kib, 512},
    {"gfx103 gfx10-3- gfx110 gfx115 gfx117 gfx11-", Rdna, 16, 512, 8, 0, 64 * kib, 512},
};

constexpr std::pair<StringLiteral, StringLiteral> membersOfGenerics[] = {
    {"gfx9-generic", "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c"},
    {"gfx9-4-generic", "gfx942 gfx950"},
    {"gfx10-1-generic", "gfx1010 gfx1011 gfx1012 gfx1013"},
    {"gfx10-3-generic", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"},
    {"gfx11-generic", "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"},
    {"gfx12-generic", "gfx1200 gfx1201"},
};

} // namespace

const Processor *Processor::find(StringRef name) {
  for (const Processor &processor : processors)
    for (StringRef start : split(processor.names, ' '))
      if (name.starts_with(start))
        return &processor;
  return nullptr;
}

uint32_t Processor::vectorRegisters(const RegisterCounts &counts) const {
  return hasUnifiedRegisters() && counts.agprs
             ? alignTo(counts.vgprs, accumulationBlock) + counts.agprs
             : std::max(counts.vgprs, counts.agprs);
}

unsigned Processor::wavesWith(uint32_t vectorRegisters, uint32_t waveSize) const {
  unsigned widening = 64 / waveSize;
  return vgprs * widening / alignTo(std::max(vectorRegisters, 1U), vgprGranule * widening);
}

unsigned generationOf(StringRef name) { return AMDGPU::getIsaVersion(name).Major; }

bool movesWithinRows(StringRef name) { return generationOf(name) >= 8; }

/// The width and the unit of WAVESIZE in COMPUTE_TMPRING_SIZE.
uint32_t mostScratchOfWave(StringRef name) {
  unsigned generation = generationOf(name);
  if (generation < 11)
    return maxUIntN(13) * kib;
  return maxUIntN(generation == 11 ? 15 : 18) * 256;
}

bool setsUpFlatScratch(StringRef name) {
  AMDGPU::IsaVersion version = AMDGPU::getIsaVersion(name);
  return version.Major >= 11 || (version.Major == 9 && version.Minor >= 4);
}

bool isGenericProcessor(StringRef name) { return name.ends_with("-generic"); }

bool genericProcessorCovers(StringRef generic, StringRef specific) {
  return any_of(membersOfGenerics, [&](const auto &row) {
    return row.first == generic && is_contained(split(row.second, ' '), specific);
  });
}

} // namespace offlink
