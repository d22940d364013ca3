// What the steps of one device link share.
#pragma once

#include "device/DeviceLink.h"
#include "device/compile/Job.h"
#include "device/compile/Piece.h"
#include "device/plan/Plan.h"
#include "device/support/Cache.h"
#include "device/support/CrashGuard.h"
#include "device/support/Workers.h"

namespace offlink::device {

struct LinkContext {
  const LinkOptions &options;
  const Services &services;
  Cache cache;
  Workers workers;
  CrashGuard guard;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

/// A slice's result, with the symbols' real names everywhere but inside `result.object`.
struct CompiledSlice {
  JobResult result;
  /// Gives the object's symbols their real names.
  Renaming restoreNames;
  SliceRecord record;
};

/// One image on its way through the steps. Each step fills one member, which later ones read.
struct ImageBuild {
  const ImageRequest *request;
  std::vector<IndexedInput> inputs;
  Program program;
  Plan plan;
  Settings settings;
  std::vector<CompiledSlice> slices;
};

} // namespace offlink::device
