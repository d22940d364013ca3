// How an AMDGPU processor counts the registers of a kernel.
#pragma once

#include "device/DeviceLink.h"

#include "llvm/Support/MathExtras.h"
#include "llvm/TargetParser/TargetParser.h"

namespace offlink::device {

/// For each kind, the highest register used, plus one.
struct RegisterCounts {
  uint32_t vgprs = 0, agprs = 0, sgprs = 0;

  void include(const RegisterCounts &other) {
    vgprs = std::max(vgprs, other.vgprs);
    agprs = std::max(agprs, other.agprs);
    sgprs = std::max(sgprs, other.sgprs);
  }
  static void fields(auto &self, auto &visit) { visit(self.vgprs, self.agprs, self.sgprs); }
};

struct RegisterFile {
  /// AGPRs follow the VGPRs in one file, from the descriptor's ACCUM_OFFSET on.
  bool unified;
  /// The descriptor counts SGPRs, including VCC, FLAT_SCRATCH and XNACK_MASK.
  bool countsSgprs;

  /// Empty for a target whose kernel descriptors offlink does not know how to rewrite.
  static std::optional<RegisterFile> of(const Target &target) {
    llvm::AMDGPU::IsaVersion isa = llvm::AMDGPU::getIsaVersion(target.processor());
    if (!target.triple.isAMDGCN() || target.triple.getOS() != llvm::Triple::AMDHSA ||
        isa.Major < 9 || std::pair(isa.Major, isa.Minor) > std::pair(12U, 0U))
      return std::nullopt;
    constexpr unsigned gfx90aStepping = 10;
    return RegisterFile{.unified =
                            isa.Major == 9 && (isa.Minor >= 4 || isa.Stepping == gfx90aStepping),
                        .countsSgprs = isa.Major == 9};
  }

  uint32_t vectorRegisters(const RegisterCounts &counts) const {
    return unified && counts.agprs ? llvm::alignTo(counts.vgprs, 4) + counts.agprs
                                   : std::max(counts.vgprs, counts.agprs);
  }
  uint32_t vectorGranule(bool wave32) const { return unified || wave32 ? 8 : 4; }
  uint32_t reservedSgprs() const { return countsSgprs ? 6 : 2; }
};

} // namespace offlink::device
