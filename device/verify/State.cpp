#include "device/verify/State.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace offlink::device::verify {
namespace {

constexpr unsigned laneBits = 8;

uint64_t keyOf(State::Place place, unsigned lane) { return place << laneBits | lane; }

} // namespace

size_t State::countBefore(uint64_t key) const {
  return partition_point(entries, [&](const Entry &entry) { return entry.first < key; }) -
         entries.begin();
}

Value State::part(Place place, unsigned lane) const {
  size_t index = countBefore(keyOf(place, lane));
  return index < entries.size() && entries[index].first == keyOf(place, lane)
             ? entries[index].second
             : unknownValue;
}

void State::setPart(Place place, unsigned lane, Value value) {
  uint64_t key = keyOf(place, lane);
  auto entry = entries.begin() + countBefore(key);
  if (entry != entries.end() && entry->first == key)
    entry->second = value;
  else if (value != unknownValue)
    entries.insert(entry, {key, value});
}

State::Parts State::parts(Place place) const {
  Parts found;
  for (size_t i = countBefore(keyOf(place, 0));
       i < entries.size() && entries[i].first >> laneBits == place; ++i)
    found.push_back({unsigned(entries[i].first - keyOf(place, 0)), entries[i].second});
  return found;
}

void State::setParts(Place place, ArrayRef<Part> parts) {
  if (!entries.empty())
    entries.erase(entries.begin() + countBefore(keyOf(place, 0)),
                  entries.begin() + countBefore(keyOf(place + 1, 0)));
  for (const Part &part : parts)
    setPart(place, part.lane, part.value);
}

bool State::include(const State &other, Values &values) {
  if (registers.empty()) {
    *this = other;
    return true;
  }
  bool changed = false;
  for (auto [own, incoming] : zip(registers, other.registers)) {
    if (own == incoming)
      continue;
    Value joined = values.join(own, incoming);
    changed |= std::exchange(own, joined) != joined;
  }
  if (entries == other.entries)
    return changed;

  std::vector<Entry> joined;
  auto own = entries.cbegin(), incoming = other.entries.cbegin();
  while (own != entries.end() || incoming != other.entries.end()) {
    uint64_t key = std::min(own != entries.end() ? own->first : UINT64_MAX,
                            incoming != other.entries.end() ? incoming->first : UINT64_MAX);
    auto take = [&](auto &entry, const std::vector<Entry> &list) {
      return entry != list.end() && entry->first == key ? (entry++)->second : unknownValue;
    };
    Value before = take(own, entries), after = values.join(before, take(incoming, other.entries));
    changed |= before != after;
    if (after != unknownValue)
      joined.emplace_back(key, after);
  }
  entries = std::move(joined);
  return changed;
}

} // namespace offlink::device::verify
