// What offlink knows of each AMD processor. To add one, edit the tables in Processor.cpp.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace offlink {

/// For each kind of register, the highest one used, plus one.
struct RegisterCounts {
  uint32_t vgprs = 0, agprs = 0, sgprs = 0;

  void include(const RegisterCounts &other) {
    vgprs = std::max(vgprs, other.vgprs);
    agprs = std::max(agprs, other.agprs);
    sgprs = std::max(sgprs, other.sgprs);
  }
  bool operator==(const RegisterCounts &) const = default;
  static void fields(auto &self, auto &visit) { visit(self.vgprs, self.agprs, self.sgprs); }
};

/// The SGPRs that a kernel needs beyond those that it numbers: for VCC alone, and for VCC,
/// XNACK_MASK and FLAT_SCRATCH.
constexpr uint32_t sgprsOfVcc = 2, sgprsWithFlatScratch = 6;

struct Processor {
  enum class Family : uint8_t {
    /// Before gfx9. offlink describes its kernels, but does not rewrite their descriptors.
    EarlyGcn,
    Gcn,
    /// AGPRs follow the VGPRs in one file, from the descriptor's ACCUM_OFFSET on, and all three
    /// work-item IDs arrive in v0.
    UnifiedRegisters,
    /// Every wave has all SGPRs. A compute unit has two SIMDs instead of four, and two units may
    /// work as one.
    Rdna,
  };

  /// The beginnings of the names of the processors that this describes.
  llvm::StringLiteral names;
  Family family;
  /// For each SIMD.
  unsigned maxWaves;
  /// A SIMD's VGPRs, and how many it hands out at a time, for waves of 64. Waves of 32 get twice as
  /// many.
  unsigned vgprs, vgprGranule;
  /// A SIMD's SGPRs; 0 if every wave has its own.
  unsigned sgprs;
  /// The most LDS for a work-group, and how much is handed out at a time.
  unsigned ldsBytes, ldsGranule;

  /// Null for a processor that offlink does not know.
  static const Processor *find(llvm::StringRef name);

  bool hasUnifiedRegisters() const { return family == Family::UnifiedRegisters; }
  /// Whether arithmetic on doubles is as quick as on 32-bit integers.
  bool hasFastDoubles() const { return hasUnifiedRegisters(); }
  unsigned usualWaveSize() const { return family == Family::Rdna ? 32 : 64; }
  /// Whether the descriptor counts SGPRs.
  bool countsSgprs() const { return sgprs != 0; }
  /// VCC and, where they are SGPRs, FLAT_SCRATCH and XNACK_MASK.
  uint32_t reservedSgprs() const { return countsSgprs() ? sgprsWithFlatScratch : sgprsOfVcc; }
  /// The unit in which the descriptor counts vector registers.
  uint32_t vectorBlock(bool wave32) const { return hasUnifiedRegisters() || wave32 ? 8 : 4; }
  /// How many waves fit on a SIMD if each asks for so many, whatever else limits them.
  unsigned wavesWith(uint32_t vectorRegisters, uint32_t waveSize) const;
  /// The vector registers that a kernel must ask for in order to use these.
  uint32_t vectorRegisters(const RegisterCounts &counts) const;
};

/// The units in which a descriptor counts SGPRs and states the first AGPR.
constexpr uint32_t scalarBlock = 8, accumulationBlock = 4;

/// 9 for gfx90a; 0 for a name that this LLVM does not know.
unsigned generationOf(llvm::StringRef name);
/// Whether it has DPP.
bool movesWithinRows(llvm::StringRef name);
/// In bytes, for all of a wave's work-items together.
uint32_t mostScratchOfWave(llvm::StringRef name);
/// Whether the hardware sets FLAT_SCRATCH, rather than the kernel.
bool setsUpFlatScratch(llvm::StringRef name);

bool isGenericProcessor(llvm::StringRef name);
/// Whether code for the generic processor runs on the specific one.
bool genericProcessorCovers(llvm::StringRef generic, llvm::StringRef specific);

} // namespace offlink
