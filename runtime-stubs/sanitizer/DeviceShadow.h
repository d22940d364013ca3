#ifndef OFFLINK_RUNTIME_STUBS_SANITIZER_DEVICESHADOW_H
#define OFFLINK_RUNTIME_STUBS_SANITIZER_DEVICESHADOW_H

#include "runtime-stubs/interpreter/Memory.h"

#include <array>
#include <memory>

namespace offlink::stubs {

/// The difference of a word that nothing has written; see Twin.h. With it a zero becomes a large
/// negative number of every type, and no NaN.
constexpr uint32_t unwritten = 0xf7f7f7f7;

/// The differences of device allocations. The host writes other memory unseen, so that has none.
/// Only pages that kernels touch take room.
class DeviceShadow : public MemoryObserver {
public:
  void allocated(const Region &region) override;
  void released(const Region &region) override;
  void written(uint64_t address, uint64_t size, const void *source) override;

  /// Must be held for wordAt() and its result.
  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex); }
  /// Null outside device allocations.
  uint32_t *wordAt(uint64_t address) {
    if (address / Memory::pageSize != lastPage.first)
      lastPage = {address / Memory::pageSize, pageAt(address / Memory::pageSize)};
    return lastPage.second ? &(*lastPage.second)[address % Memory::pageSize / 4] : nullptr;
  }

private:
  using Page = std::array<uint32_t, Memory::pageSize / 4>;

  /// Disjoint ranges of addresses, each end by its start.
  class Ranges {
  public:
    void add(uint64_t begin, uint64_t end);
    void remove(uint64_t begin, uint64_t end);
    /// Calls `visit` with each part that lies between the two.
    template <class F> void forEach(uint64_t begin, uint64_t end, F visit) const;

  private:
    std::map<uint64_t, uint64_t> ends;
  };

  Page *pageAt(uint64_t number);
  uint8_t *byteAt(uint64_t address);
  void copyDifferences(uint64_t to, uint64_t from, uint64_t size);

  std::mutex mutex;
  /// `untouched` counts only where there is no page yet.
  Ranges allocations, untouched;
  std::map<uint64_t, Page> pages;
  std::pair<uint64_t, Page *> lastPage = {};
};

} // namespace offlink::stubs

#endif
