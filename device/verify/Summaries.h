// Gets the summary of every function, from the cache or from workers.
#pragma once

#include "device/schedule/Cache.h"
#include "device/schedule/Workers.h"
#include "device/verify/AddressSites.h"
#include "device/verify/FunctionSummary.h"

namespace offlink::device::verify {

struct Summaries {
  /// Functions with the same code share one.
  std::vector<FunctionSummary> distinct;
  std::vector<uint32_t> indexByFunction;

  const FunctionSummary &of(uint32_t function) const { return distinct[indexByFunction[function]]; }
};

llvm::Expected<Summaries> summarizeFunctions(const Image &image, llvm::ArrayRef<FunctionCode> code,
                                             Cache &cache, Workers &workers);

} // namespace offlink::device::verify
