#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_MEMORY_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_MEMORY_H

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

namespace offlink::stubs {

inline uint64_t addressOf(const void *pointer) { return reinterpret_cast<uintptr_t>(pointer); }

template <class T = std::byte> T *pointerTo(uint64_t address) {
  return reinterpret_cast<T *>(address);
}

/// `Runtime` is what a stand-in keeps for itself, such as a kernel's arguments.
enum class MemoryKind : uint8_t { Device, Host, Managed, Pinned, Runtime, Image, ReadOnlyImage };

/// A range of addresses that kernels may use.
struct Region {
  uint64_t begin = 0;
  uint64_t size = 0;
  MemoryKind kind = MemoryKind::Device;

  bool contains(uint64_t address) const { return address - begin < size; }
  uint64_t bytesFrom(uint64_t address) const { return begin + size - address; }
};

/// Hears, on any thread, what the host does to memory.
class MemoryObserver {
public:
  virtual ~MemoryObserver() = default;
  virtual void allocated(const Region &region) = 0;
  virtual void released(const Region &region) = 0;
  /// `source` is null unless the bytes were copied.
  virtual void written(uint64_t address, uint64_t size, const void *source) = 0;
};

/// The device's global memory. Its addresses are this process's own, so a kernel's every access is
/// first looked up here. Safe to use from any thread.
class Memory {
public:
  static constexpr uint64_t capacity = uint64_t(64) << 30;
  static constexpr uint64_t pageSize = 4096;

  /// With `pageFaults` (XNACK) a kernel may also use whatever the host has mapped.
  Memory(bool pageFaults, MemoryObserver *observer) : pageFaults(pageFaults), observer(observer) {}

  /// Zeroed memory that costs nothing until it is touched, or null if there is no room.
  std::byte *allocate(uint64_t size, MemoryKind kind, uint64_t alignment = pageSize);
  /// False if `start` is not what allocate() returned.
  bool release(const void *start);
  uint64_t bytesAllocated() const;

  void copy(void *to, const void *from, uint64_t size) const;
  template <class T> void fill(void *to, T value, uint64_t count) const {
    std::fill_n(static_cast<T *>(to), count, value);
    if (observer)
      observer->written(addressOf(to), count * sizeof value, nullptr);
  }

  /// Opens memory that the caller owns to kernels. Ranges may overlap and repeat.
  void attach(const Region &region);
  bool detach(const void *start);

  std::optional<Region> find(uint64_t address) const;
  /// As find(), but also host pages that a page fault would bring in.
  std::optional<Region> findReachable(uint64_t address) const;
  /// For messages. Failing one that holds the address, the nearest that the program has made.
  std::optional<Region> findNearest(uint64_t address) const;

private:
  struct Allocation {
    Region region;
    void *mapping;
    uint64_t mappingSize;
  };

  bool pageFaults;
  MemoryObserver *observer;
  mutable std::mutex mutex;
  std::map<uint64_t, Allocation> allocations;
  std::multimap<uint64_t, Region> attached;
  uint64_t allocated = 0;
};

/// An allocation that lasts as long as this object. Running out of address space is fatal.
class Buffer {
public:
  Buffer(Memory &memory, uint64_t size);
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() { memory.release(start); }

  uint64_t address() const { return addressOf(start); }
  template <class T = std::byte> T *data() const { return reinterpret_cast<T *>(start); }

private:
  Memory &memory;
  std::byte *start;
};

} // namespace offlink::stubs

#endif
