// The values that registers may hold while one function is followed. Each is a set of origins, kept
// once and named by a number, so that states are cheap to copy and compare.
#pragma once

#include "device/verify/FunctionSummary.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Allocator.h"

#include <optional>

namespace offlink::device::verify {

using Value = uint32_t;
constexpr Value unknownValue = 0;

class Values {
public:
  explicit Values(uint64_t mostEffort);

  Value make(Origin origin);
  Value make(Origin::Kind kind, int32_t offset = 0) {
    return make({.kind = kind, .offset = offset});
  }

  llvm::ArrayRef<Origin> origins(Value value) const { return sets[value]; }
  /// Null unless the value has just one origin, of that kind.
  const Origin *only(Value value, Origin::Kind kind) const {
    return sets[value].size() == 1 && sets[value][0].kind == kind ? sets[value].data() : nullptr;
  }
  std::optional<int32_t> constant(Value value) const {
    const Origin *origin = only(value, Origin::Kind::Constant);
    return origin ? std::optional(origin->offset) : std::nullopt;
  }
  bool mayBe(Value value, Origin::Kind kind) const;
  bool mayBeAddress(Value value) const { return sets[value].back().kind == Origin::Kind::Address; }
  /// Whether it is always an address or a constant, such as null, and not always a constant.
  bool isAddress(Value value) const;

  /// Either of the two. Repeated joins end, as differing numbers become unknown.
  Value join(Value a, Value b);
  /// `amount` may be Origin::anyOffset. An address is taken to stay within its object.
  Value add(Value value, int32_t amount);
  /// What is read through `address`. `otherwise` stands for memory that is not followed.
  Value load(Value address, Origin::Kind otherwise);
  /// What remains of the addresses in a value after arithmetic that is not followed.
  Value scramble(Value value);

  /// Effort is counted in words that are copied or compared.
  void spend(uint64_t amount) { effort += amount; }
  void spendOnOrigins(size_t count) { spend(count * 8 * sizeof(Origin) / sizeof(Value)); }
  bool isExhausted() const { return effort > mostEffort; }

  /// An address is followed through a GOT entry, a table of tables, and a table of functions.
  static constexpr unsigned mostLoads = 3;

private:
  using Set = llvm::SmallVector<Origin, 8>;
  Value intern(Set &set);

  uint64_t effort = 0, mostEffort;
  llvm::BumpPtrAllocator storage;
  std::vector<llvm::ArrayRef<Origin>> sets;
  llvm::DenseMap<llvm::ArrayRef<uint64_t>, Value> bySet;
  llvm::DenseMap<std::pair<uint64_t, uint32_t>, Value> byOrigin;
  llvm::DenseMap<std::pair<Value, Value>, Value> joins;
};

} // namespace offlink::device::verify
