#include "device/verify/Values.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace offlink::device::verify {
namespace {

using enum Origin::Kind;

uint64_t identityOf(const Origin &origin) {
  return uint64_t(origin.index) << 16 | origin.loads << 8 | uint8_t(origin.kind);
}

int32_t addOffsets(int32_t a, int32_t b) {
  return a == Origin::anyOffset || b == Origin::anyOffset ? Origin::anyOffset
                                                          : int32_t(uint32_t(a) + uint32_t(b));
}

} // namespace

Values::Values(uint64_t mostEffort) : mostEffort(mostEffort) { make(Unknown); }

Value Values::make(Origin origin) {
  auto [entry, isNew] = byOrigin.try_emplace({identityOf(origin), origin.offset}, sets.size());
  if (isNew)
    sets.push_back(ArrayRef(origin).copy(storage));
  return entry->second;
}

Value Values::intern(Set &set) {
  spendOnOrigins(set.size());
  sort(set);
  Set merged;
  bool isOpen = false;
  for (const Origin &origin : set) {
    isOpen |= origin.kind == Unknown;
    if (merged.empty() || identityOf(merged.back()) != identityOf(origin))
      merged.push_back(origin);
    else if (merged.back().offset != origin.offset && origin.kind <= Stack)
      isOpen |= merged.back().offset != Origin::anyOffset;
    else if (merged.back().offset != origin.offset)
      merged.back().offset = Origin::anyOffset;
  }
  if (isOpen) {
    erase_if(merged, [](const Origin &origin) { return origin.kind <= Frame; });
    merged.insert(merged.begin(), Origin());
  }
  if (merged.size() == 1)
    return make(merged[0]);

  SmallVector<uint64_t, 16> key;
  for (const Origin &origin : merged)
    key.append({identityOf(origin), uint64_t(origin.offset)});
  if (auto found = bySet.find(key); found != bySet.end())
    return found->second;
  sets.push_back(ArrayRef(merged).copy(storage));
  return bySet[ArrayRef(key).copy(storage)] = sets.size() - 1;
}

bool Values::mayBe(Value value, Origin::Kind kind) const {
  return any_of(sets[value], [&](const Origin &origin) { return origin.kind == kind; });
}

bool Values::isAddress(Value value) const {
  return mayBeAddress(value) && all_of(sets[value], [](const Origin &origin) {
           return origin.kind == Address || origin.kind == Constant;
         });
}

Value Values::join(Value a, Value b) {
  if (a == b)
    return a;
  std::pair<Value, Value> key = std::minmax(a, b);
  if (auto found = joins.find(key); found != joins.end())
    return found->second;
  Set set(sets[a]);
  append_range(set, sets[b]);
  Value joined = intern(set);
  return joins[key] = joined;
}

Value Values::add(Value value, int32_t amount) {
  if (!amount || value == unknownValue)
    return value;
  Set set(sets[value]);
  for (Origin &origin : set) {
    bool isNumber = origin.kind == Constant || origin.kind == Input;
    // After a load, the offset says where the first load read, and no longer changes.
    if (origin.kind == Stack || origin.kind == Frame || (origin.kind == Address && !origin.loads) ||
        (isNumber && amount != Origin::anyOffset))
      origin.offset = addOffsets(origin.offset, amount);
    else if (origin.kind != Address)
      origin = {};
  }
  return intern(set);
}

Value Values::load(Value address, Origin::Kind otherwise) {
  if (!mayBeAddress(address))
    return make(otherwise);
  Set set(sets[address]);
  for (Origin &origin : set) {
    if (origin.kind == Address && origin.loads < mostLoads)
      ++origin.loads;
    else
      origin = {.kind = otherwise};
  }
  return intern(set);
}

Value Values::scramble(Value value) {
  Set set(sets[value]);
  for (Origin &origin : set) {
    if (origin.kind != Address)
      origin = {};
    else if (!origin.loads)
      origin.offset = Origin::anyOffset;
  }
  return intern(set);
}

} // namespace offlink::device::verify
