#include "runtime-stubs/interpreter/Memory.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>
#include <sys/mman.h>

namespace offlink::stubs {

std::byte *Memory::allocate(uint64_t size, MemoryKind kind, uint64_t alignment) {
  std::unique_lock lock(mutex);
  if (size > capacity - allocated)
    return nullptr;
  // The spare page keeps a small overrun from landing in the next allocation.
  uint64_t mappingSize = size + std::max(alignment, pageSize);
  void *mapping = mmap(nullptr, mappingSize, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED)
    return nullptr;
  uint64_t begin = llvm::alignTo(addressOf(mapping), alignment);
  allocations[begin] = {{begin, size, kind}, mapping, mappingSize};
  allocated += size;
  lock.unlock();
  if (observer)
    observer->allocated({begin, size, kind});
  return pointerTo(begin);
}

bool Memory::release(const void *start) {
  std::unique_lock lock(mutex);
  auto node = allocations.extract(addressOf(start));
  if (!node)
    return false;
  allocated -= node.mapped().region.size;
  lock.unlock();
  if (observer)
    observer->released(node.mapped().region);
  munmap(node.mapped().mapping, node.mapped().mappingSize);
  return true;
}

uint64_t Memory::bytesAllocated() const {
  std::scoped_lock lock(mutex);
  return allocated;
}

void Memory::copy(void *to, const void *from, uint64_t size) const {
  std::memmove(to, from, size);
  if (observer)
    observer->written(addressOf(to), size, from);
}

void Memory::attach(const Region &region) {
  std::scoped_lock lock(mutex);
  attached.emplace(region.begin, region);
}

bool Memory::detach(const void *start) {
  std::scoped_lock lock(mutex);
  return !attached.extract(addressOf(start)).empty();
}

std::optional<Region> Memory::find(uint64_t address) const {
  std::scoped_lock lock(mutex);
  if (auto next = allocations.upper_bound(address); next != allocations.begin())
    if (const Region &region = std::prev(next)->second.region; region.contains(address))
      return region;
  for (auto next = attached.upper_bound(address); next != attached.begin();)
    if ((--next)->second.contains(address))
      return next->second;
  return std::nullopt;
}

std::optional<Region> Memory::findReachable(uint64_t address) const {
  if (std::optional<Region> region = find(address); region || !pageFaults)
    return region;
  // The following page counts too, for an access that straddles the two.
  uint64_t page = llvm::alignDown(address, pageSize);
  for (uint64_t size : {2 * pageSize, pageSize})
    if (msync(pointerTo(page), size, MS_ASYNC) == 0)
      return Region{page, size, MemoryKind::Host};
  return std::nullopt;
}

std::optional<Region> Memory::findNearest(uint64_t address) const {
  std::optional<Region> nearest = find(address);
  if (nearest)
    return nearest;
  auto distanceTo = [&](const Region &region) {
    return address < region.begin ? region.begin - address : address - region.begin - region.size;
  };
  auto consider = [&](const Region &region) {
    if (region.kind != MemoryKind::Runtime &&
        (!nearest || distanceTo(region) < distanceTo(*nearest)))
      nearest = region;
  };
  std::scoped_lock lock(mutex);
  for (const auto &[begin, allocation] : allocations)
    consider(allocation.region);
  for (const auto &[begin, region] : attached)
    consider(region);
  return nearest;
}

Buffer::Buffer(Memory &memory, uint64_t size)
    : memory(memory), start(memory.allocate(size, MemoryKind::Runtime)) {
  if (!start)
    llvm::report_fatal_error("the stand-in GPU is out of memory", /*gen_crash_diag=*/false);
}

} // namespace offlink::stubs
