// Strongly connected components of a graph with numbered nodes.
#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace offlink {

using Graph = std::vector<std::vector<uint32_t>>;

struct Components {
  /// Each comes after all that it reaches, and lists its nodes in ascending order.
  std::vector<std::vector<uint32_t>> bottomUp;
  /// By node, an index into `bottomUp`.
  std::vector<uint32_t> of;
};

Components findComponents(const Graph &successors);

} // namespace offlink
