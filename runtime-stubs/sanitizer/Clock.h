// A vector clock over the waves of one launch.
//
// A launch may have millions of waves, and an atomic counter chains them all. So a clock is an
// immutable tree with a leaf for each workgroup, and a join shares every subtree that it leaves
// alone.

#ifndef OFFLINK_RUNTIME_STUBS_SANITIZER_CLOCK_H
#define OFFLINK_RUNTIME_STUBS_SANITIZER_CLOCK_H

#include "runtime-stubs/sanitizer/Outstanding.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"

namespace offlink::stubs {

/// A wave's accesses are released by different steps, so it has several times in a clock.
enum class Release : uint8_t {
  Issued,
  Lds,
  LoadsToGroup,
  StoresToGroup,
  LoadsToDevice,
  StoresToDevice
};

/// For each Release, the time up to which a wave's accesses have had it.
struct Marks {
  std::array<Time, size_t(Release::StoresToDevice) + 1> times = {};

  Time &operator[](Release release) { return times[size_t(release)]; }
  Time operator[](Release release) const { return times[size_t(release)]; }
  bool operator==(const Marks &) const = default;
  void raiseTo(const Marks &other);
};

class Clock {
public:
  /// The marks of one workgroup's waves. Those that are left out are zero.
  using Leaf = llvm::SmallVector<Marks, 4>;

  /// A workgroup's place in the tree.
  struct Key {
    uint64_t workgroup;
    unsigned levels;

    static Key of(uint64_t workgroup, uint64_t workgroupCount);
  };

  llvm::ArrayRef<Marks> leaf(Key key) const;
  Time at(Key key, unsigned wave, Release release) const {
    llvm::ArrayRef<Marks> marks = leaf(key);
    return wave < marks.size() ? marks[wave][release] : 0;
  }
  Clock withLeaf(Key key, Leaf leaf) const;
  void join(const Clock &other) { root = joined(root, other.root); }

  /// Whether they are one tree. Equal clocks need not be.
  bool isSameAs(const Clock &other) const { return root == other.root; }

private:
  static constexpr unsigned bitsPerLevel = 3, fanOut = 1 << bitsPerLevel;

  struct Node;
  using Link = llvm::IntrusiveRefCntPtr<const Node>;
  struct Node : llvm::RefCountedBase<Node> {
    std::array<Link, fanOut> children;
    Leaf leaf;
  };

  static unsigned branchOf(Key key) {
    return key.workgroup >> bitsPerLevel * (key.levels - 1) & (fanOut - 1);
  }
  static Link replaced(const Node *node, Key key, Leaf &leaf);
  static Link joined(const Link &a, const Link &b);

  Link root;
};

} // namespace offlink::stubs

#endif
