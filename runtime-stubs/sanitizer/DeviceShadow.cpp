#include "runtime-stubs/sanitizer/DeviceShadow.h"

#include <cstring>

namespace offlink::stubs {
namespace {

constexpr uint64_t pageSize = Memory::pageSize;

} // namespace

void DeviceShadow::Ranges::add(uint64_t begin, uint64_t end) {
  remove(begin, end);
  ends[begin] = end;
}

void DeviceShadow::Ranges::remove(uint64_t begin, uint64_t end) {
  auto range = ends.lower_bound(end);
  while (range != ends.begin() && std::prev(range)->second > begin) {
    auto [first, last] = *--range;
    range = ends.erase(range);
    if (last > end)
      range = ends.emplace(end, last).first;
    if (first < begin)
      range = ends.emplace(first, begin).first;
  }
}

template <class F> void DeviceShadow::Ranges::forEach(uint64_t begin, uint64_t end, F visit) const {
  for (auto range = std::make_reverse_iterator(ends.lower_bound(end));
       range != ends.rend() && range->second > begin; ++range)
    visit(std::max(range->first, begin), std::min(range->second, end));
}

void DeviceShadow::allocated(const Region &region) {
  if (region.kind != MemoryKind::Device)
    return;
  std::scoped_lock lock(mutex);
  allocations.add(region.begin, region.begin + region.size);
  untouched.add(region.begin, region.begin + region.size);
  lastPage = {};
}

void DeviceShadow::released(const Region &region) {
  std::scoped_lock lock(mutex);
  uint64_t end = region.begin + region.size;
  allocations.remove(region.begin, end);
  untouched.remove(region.begin, end);
  pages.erase(pages.lower_bound(region.begin / pageSize), pages.upper_bound((end - 1) / pageSize));
  lastPage = {};
}

DeviceShadow::Page *DeviceShadow::pageAt(uint64_t number) {
  if (auto found = pages.find(number); found != pages.end())
    return &found->second;
  uint64_t start = number * pageSize;
  Page *page = nullptr;
  allocations.forEach(start, start + pageSize, [&](auto...) { page = &pages[number]; });
  untouched.forEach(start, start + pageSize, [&](uint64_t begin, uint64_t end) {
    // Allocations start as zeros, so the host has written any other word through its pointer.
    for (uint64_t address = begin; address < end; ++address)
      if (*pointerTo<uint32_t>(address / 4 * 4) == 0 || address / 4 * 4 < begin ||
          address / 4 * 4 + 4 > end)
        reinterpret_cast<uint8_t *>(page)[address - start] = uint8_t(unwritten);
  });
  return page;
}

uint8_t *DeviceShadow::byteAt(uint64_t address) {
  auto *word = reinterpret_cast<uint8_t *>(wordAt(address));
  return word ? word + address % 4 : nullptr;
}

void DeviceShadow::copyDifferences(uint64_t to, uint64_t from, uint64_t size) {
  for (uint64_t done = 0, length = 0; done < size; done += length) {
    uint64_t source = from + done, target = to + done;
    length = std::min({size - done, pageSize - source % pageSize, pageSize - target % pageSize});
    bool mayDiffer = pages.contains(source / pageSize);
    untouched.forEach(source, source + length, [&](auto...) { mayDiffer = true; });
    if (uint8_t *place = mayDiffer ? byteAt(target) : nullptr)
      std::memmove(place, byteAt(source), length);
  }
}

void DeviceShadow::written(uint64_t address, uint64_t size, const void *source) {
  std::scoped_lock lock(mutex);
  uint64_t end = address + size;
  untouched.remove(address, end);
  for (auto page = pages.lower_bound(address / pageSize);
       page != pages.end() && page->first * pageSize < end; ++page) {
    uint64_t start = page->first * pageSize, begin = std::max(start, address);
    std::memset(reinterpret_cast<uint8_t *>(&page->second) + (begin - start), 0,
                std::min(start + pageSize, end) - begin);
  }
  if (source)
    copyDifferences(address, addressOf(source), size);
}

} // namespace offlink::stubs
