// Places the functions' summaries in their image: who calls whom, and who has whose address.
#pragma once

#include "device/verify/DataMap.h"
#include "device/verify/Summaries.h"

namespace offlink::device::verify {

struct Edge {
  /// `none` if the call could not be followed.
  uint32_t callee;
  /// Null for an edge from a table to one of its entries.
  const Call *call = nullptr;

  uint32_t stackBytes() const { return call ? call->stackBytes : 0; }
};

/// A function, a data object, or a set of either that one load may yield.
struct Node {
  /// Null unless it is a function.
  const FunctionSummary *summary = nullptr;
  std::vector<Edge> calls;
  /// The nodes whose addresses it holds, or forms for another purpose than a followed call.
  std::vector<uint32_t> holds;
  /// The summary's, together with what the callees do with their inputs.
  std::vector<Uses> inputUses;
  /// Whether it calls an address that is not the start of a function.
  bool strays = false;
  /// An OpenMP task's functions are stored on the heap, but only the kernel that made it runs them.
  bool isOfTask = false;
};

struct CallGraph {
  /// Begins with the image's functions, in their order.
  std::vector<Node> nodes;
  /// These hold what any kernel can get hold of, and what went where it could not be followed.
  uint32_t escaped, lost;
};

CallGraph buildCallGraph(const Image &image, const DataMap &data, llvm::ArrayRef<FunctionCode> code,
                         const Summaries &summaries);

} // namespace offlink::device::verify
