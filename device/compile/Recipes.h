// Restates the plan for the compiler, by name and with nothing of the rest of the program.
#pragma once

#include "device/compile/Job.h"
#include "device/compile/Piece.h"

namespace offlink::device {

struct SliceRecipe {
  Directives directives;
  /// With the input that each is cut from.
  std::vector<std::pair<uint32_t, PieceRecipe>> pieces;
  Renaming renaming;
};

Settings describeImage(const Program &program, const Plan &plan);

/// `realNames` forgoes the placeholder for an OpenMP kernel's name.
SliceRecipe describeSlice(const Program &program, const Plan &plan, const Slice &slice,
                          bool realNames);

} // namespace offlink::device
