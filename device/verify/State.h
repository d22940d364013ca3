// What the registers, the lanes that hold spilled SGPRs, and the stack's words hold at one point.
#pragma once

#include "device/verify/Values.h"

namespace offlink::device::verify {

class State {
public:
  /// A register, or a word of the frame.
  using Place = uint64_t;
  struct Part {
    /// A lane, or `wholeWord`.
    unsigned lane;
    Value value;
  };
  using Parts = llvm::SmallVector<Part, 0>;
  static constexpr unsigned wholeWord = 64;

  static Place frameWord(int64_t byteOffset) { return (Place(1) << 32) + uint32_t(byteOffset); }

  Value part(Place place, unsigned lane) const;
  void setPart(Place place, unsigned lane, Value value);
  Parts parts(Place place) const;
  void setParts(Place place, llvm::ArrayRef<Part> parts);

  /// Returns whether anything changed.
  bool include(const State &other, Values &values);
  size_t size() const { return registers.size() + entries.size(); }

  /// Empty until the point has been reached.
  std::vector<Value> registers;

private:
  using Entry = std::pair<uint64_t, Value>;

  size_t countBefore(uint64_t key) const;

  /// Sorted by place and lane. What is missing is unknown.
  std::vector<Entry> entries;
};

} // namespace offlink::device::verify
