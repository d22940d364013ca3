#include "runtime-stubs/sanitizer/Clock.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offlink::stubs {

void Marks::raiseTo(const Marks &other) {
  for (auto [own, theirs] : zip_equal(times, other.times))
    own = std::max(own, theirs);
}

Clock::Key Clock::Key::of(uint64_t workgroup, uint64_t workgroupCount) {
  return {workgroup, unsigned(divideCeil(Log2_64_Ceil(workgroupCount), bitsPerLevel))};
}

ArrayRef<Marks> Clock::leaf(Key key) const {
  const Node *node = root.get();
  for (; node && key.levels > 0; --key.levels)
    node = node->children[branchOf(key)].get();
  return node ? ArrayRef(node->leaf) : ArrayRef<Marks>();
}

Clock::Link Clock::replaced(const Node *node, Key key, Leaf &leaf) {
  auto copy = makeIntrusiveRefCnt<Node>();
  if (key.levels == 0) {
    copy->leaf = std::move(leaf);
    return copy;
  }
  if (node)
    copy->children = node->children;
  Link &child = copy->children[branchOf(key)];
  child = replaced(child.get(), {key.workgroup, key.levels - 1}, leaf);
  return copy;
}

Clock Clock::withLeaf(Key key, Leaf leaf) const {
  Clock result;
  result.root = replaced(root.get(), key, leaf);
  return result;
}

Clock::Link Clock::joined(const Link &a, const Link &b) {
  if (!a || !b || a == b)
    return a ? a : b;
  auto result = makeIntrusiveRefCnt<Node>(*a);
  result->leaf.resize(std::max(a->leaf.size(), b->leaf.size()));
  for (auto [own, theirs] : zip(result->leaf, b->leaf))
    own.raiseTo(theirs);
  for (auto [own, theirs] : zip_equal(result->children, b->children))
    own = joined(own, theirs);
  for (const Link &side : {a, b})
    if (result->children == side->children && result->leaf == side->leaf)
      return side;
  return result;
}

} // namespace offlink::stubs
