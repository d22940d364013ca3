// What libstdc++'s headers leave to its shared library, other than failures and containers.
#include "embedded/device/Support.h"

/// If it were set, std::shared_ptr would count without atomics.
SUPPLIED const char __libc_single_threaded = 0;

namespace std {

class type_info;

/// Without RTTI, std::make_shared asks this only about objects from releases before GCC 9.
struct _Sp_make_shared_tag {
  [[gnu::weak]] static bool _S_eq(const type_info &) noexcept;
};
bool _Sp_make_shared_tag::_S_eq(const type_info &) noexcept { return false; }

/// MurmurHash64A, as on a 64-bit host, so that both sides hash alike.
[[gnu::weak]] size_t _Hash_bytes(const void *start, size_t length, size_t seed) {
  constexpr uint64_t factor = 0xc6a4a7935bd1e995;
  auto fold = [](uint64_t word) { return word ^ (word >> 47); };
  const auto *bytes = static_cast<const unsigned char *>(start);
  uint64_t hash = seed ^ (length * factor);
  for (size_t at = 0; at < length; at += sizeof hash) {
    uint64_t word = 0;
    size_t count = __builtin_elementwise_min(length - at, sizeof word);
    for (size_t i = 0; i < count; ++i)
      word |= static_cast<uint64_t>(bytes[at + i]) << (8 * i);
    hash = (hash ^ (count == sizeof word ? fold(word * factor) * factor : word)) * factor;
  }
  return fold(fold(hash) * factor);
}

} // namespace std
