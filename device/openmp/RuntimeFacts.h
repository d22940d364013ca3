// Finds, from the index alone, how a slice uses the OpenMP runtime.
#pragma once

#include "device/openmp/RuntimePruning.h"
#include "device/plan/Plan.h"

namespace offlink::device {

/// For the slice's piece of the runtime, which is that input. `referenced` lists the input's
/// symbols that the piece refers to.
RuntimeFacts findRuntimeFacts(const Program &program, const Plan &plan, const Slice &slice,
                              uint32_t runtime, llvm::ArrayRef<uint32_t> referenced);

} // namespace offlink::device
