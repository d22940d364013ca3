// Restates the plan for the compiler, by name and with nothing of the rest of the program.
#pragma once

#include "device/cut/Job.h"
#include "device/cut/Piece.h"

namespace offlink::device {

struct PieceOrder {
  /// The input to cut it from.
  uint32_t input;
  PieceRecipe recipe;
  /// Identifies the piece without reading IR, so that an unchanged input is never parsed.
  Digest key;
};

struct SliceRecipe {
  Directives directives;
  /// Indices into the image's pieces.
  std::vector<size_t> pieces;
  Renaming renaming;
};

struct ImageRecipe {
  const Plan *plan;
  Settings settings;
  /// Each stands here once, however many slices need it.
  std::vector<PieceOrder> pieces;
  /// One for each slice of the plan.
  std::vector<SliceRecipe> slices;
};

/// `realNames` forgoes the placeholders for an OpenMP kernel's name, and for lines.
ImageRecipe writeRecipe(const Plan &plan, bool realNames);

} // namespace offlink::device
