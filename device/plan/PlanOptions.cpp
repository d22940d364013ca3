#include "device/plan/PlanOptions.h"

#include <random>

using namespace llvm;

namespace offlink::device {

Thresholds Thresholds::vary(unsigned seed) {
  Thresholds varied;
  if (seed == 0)
    return varied;
  std::mt19937 random(seed);
  // Odd seeds mostly share functions, and even ones mostly merge slices.
  auto lower = [&](uint64_t &threshold, bool much) {
    threshold = std::max<uint64_t>(threshold >> (much ? 6 + random() % 8 : random() % 8), 1);
  };
  for (uint64_t *threshold : {&varied.inlinerLimit, &varied.eagerInlinerLimit,
                              &varied.affordableCopies, &varied.jobWeight})
    lower(*threshold, seed % 2 == 1);
  for (uint64_t *threshold : {&varied.smallestMerging, &varied.affordableRepeats})
    lower(*threshold, seed % 2 == 0);
  for (uint64_t *threshold :
       {&varied.largestCopiedConstant, &varied.affordableBytes, &varied.lightSlice,
        &varied.largestShownConstant, &varied.shownBytesPerSlice, &varied.largestShownFunction,
        &varied.shownInstructionsPerSlice, &varied.tolerableLdsWaste})
    lower(*threshold, random() % 2 == 0);
  return varied;
}

} // namespace offlink::device
