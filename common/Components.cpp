#include "common/Components.h"

#include "llvm/ADT/SCCIterator.h"

namespace offlink {
namespace {

struct Vertex {
  std::vector<const Vertex *> successors;
};

} // namespace
} // namespace offlink

template <> struct llvm::GraphTraits<const offlink::Vertex *> {
  using NodeRef = const offlink::Vertex *;
  using ChildIteratorType = std::vector<NodeRef>::const_iterator;
  static NodeRef getEntryNode(NodeRef root) { return root; }
  static ChildIteratorType child_begin(NodeRef vertex) { return vertex->successors.begin(); }
  static ChildIteratorType child_end(NodeRef vertex) { return vertex->successors.end(); }
};

namespace offlink {

Components findComponents(const Graph &successors) {
  std::vector<Vertex> vertices(successors.size());
  Vertex root;
  for (size_t node = 0; node < successors.size(); ++node) {
    root.successors.push_back(&vertices[node]);
    for (uint32_t next : successors[node])
      vertices[node].successors.push_back(&vertices[next]);
  }

  Components components{.of = std::vector<uint32_t>(successors.size())};
  for (auto found = llvm::scc_begin<const Vertex *>(&root); found->front() != &root; ++found) {
    std::vector<uint32_t> members;
    for (const Vertex *vertex : *found) {
      members.push_back(vertex - vertices.data());
      components.of[members.back()] = components.bottomUp.size();
    }
    llvm::sort(members);
    components.bottomUp.push_back(std::move(members));
  }
  return components;
}

} // namespace offlink
