// Reads the DPP modifiers of a vector ALU instruction.

#include "runtime-stubs/interpreter/VectorInstruction.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

/// A DPP control: the lane that `lane` reads, given the control's number. Rows have 16 lanes.
struct DppControl {
  StringLiteral name;
  int (*sourceLane)(int lane, int n);
};

constexpr int none = LanePermutation::noLane;
constexpr DppControl dppControls[] = {
    {"row_shl", [](int lane, int n) { return lane % 16 + n < 16 ? lane + n : none; }},
    {"row_shr", [](int lane, int n) { return lane % 16 >= n ? lane - n : none; }},
    {"row_ror", [](int lane, int n) { return (lane & ~15) | ((lane - n) & 15); }},
    {"wave_shl", [](int lane, int) { return lane < 63 ? lane + 1 : none; }},
    {"wave_shr", [](int lane, int) { return lane > 0 ? lane - 1 : none; }},
    {"wave_rol", [](int lane, int) { return (lane + 1) & 63; }},
    {"wave_ror", [](int lane, int) { return (lane - 1) & 63; }},
    {"row_mirror", [](int lane, int) { return lane ^ 15; }},
    {"row_half_mirror", [](int lane, int) { return lane ^ 7; }},
    {"row_newbcast", [](int lane, int n) { return (lane & ~15) | n; }},
    {"row_share", [](int lane, int n) { return (lane & ~15) | n; }},
    {"row_xmask", [](int lane, int n) { return lane ^ n; }},
    {"dpp8", [](int lane, int n) { return (lane & ~7) | (n >> 3 * (lane & 7) & 7); }},
    {"row_bcast", [](int lane, int n) { return lane > n ? (lane & ~n) - 1 : none; }},
    {"quad_perm", [](int lane, int n) { return (lane & ~3) | (n >> 2 * (lane & 3) & 3); }},
};

std::optional<int> takeDppNumber(Syntax &syntax, StringRef name) {
  if (name == "quad_perm" || name == "dpp8")
    return syntax.takeList(name, name == "dpp8" ? 3 : 2);
  if (name.ends_with("mirror"))
    return syntax.takeFlag(name) ? std::optional(0) : std::nullopt;
  return syntax.takeNumber(name);
}

} // namespace

std::optional<LanePermutation> LanePermutation::parse(Syntax &syntax) {
  for (const DppControl &control : dppControls) {
    std::optional<int> number = takeDppNumber(syntax, control.name);
    if (!number)
      continue;
    int64_t rows = syntax.takeNumber("row_mask").value_or(15);
    int64_t banks = syntax.takeNumber("bank_mask").value_or(15);
    LanePermutation permutation = {.missingIsZero =
                                       syntax.takeFlag("bound_ctrl") || control.name == "dpp8",
                                   .readsInactive = syntax.takeNumber("fi").value_or(0) != 0};
    for (int lane = 0; lane < int(maxWaveSize); ++lane) {
      permutation.from[lane] = control.sourceLane(lane, *number);
      permutation.writable |= uint64_t(rows >> lane / 16 & banks >> lane / 4 % 4 & 1) << lane;
    }
    return permutation;
  }
  return std::nullopt;
}

} // namespace offlink::stubs
