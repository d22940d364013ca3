// omp_alloc and its family. Every allocator draws on the device's heap, and has one trait:
// alignment.
#include "embedded/device/Support.h"

namespace {

/// A predefined allocator is a small number. One from omp_init_allocator is this plus its
/// alignment.
using Allocator = uintptr_t;
constexpr Allocator nullAllocator = 0, defaultAllocator = 1, firstCustom = 1UL << 62;
constexpr int alignmentKey = 2;

struct Trait {
  int key;
  uintptr_t value;
};

/// It stands just before the caller's bytes.
struct Header {
  void *block;
  size_t bytes;
};

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): it is one for the image.
Allocator chosenAllocator = defaultAllocator;

Header &headerOf(void *object) { return static_cast<Header *>(object)[-1]; }

} // namespace

SUPPLIED void omp_set_default_allocator(Allocator allocator) { chosenAllocator = allocator; }
SUPPLIED Allocator omp_get_default_allocator() { return chosenAllocator; }
SUPPLIED void omp_destroy_allocator(Allocator) {}

SUPPLIED Allocator omp_init_allocator(uintptr_t, int count, const Trait *traits) {
  uintptr_t alignment = 1;
  for (int i = 0; i < count; ++i)
    if (traits[i].key == alignmentKey && traits[i].value < firstCustom)
      alignment = traits[i].value;
  return __builtin_popcountl(alignment) == 1 ? firstCustom + alignment : nullAllocator;
}

SUPPLIED void *omp_aligned_alloc(size_t alignment, size_t bytes, Allocator allocator) {
  if (allocator == nullAllocator)
    allocator = omp_get_default_allocator();
  size_t step = __builtin_elementwise_max(alignment, sizeof(Header));
  if (allocator > firstCustom)
    step = __builtin_elementwise_max(step, allocator - firstCustom);
  size_t total = bytes + sizeof(Header) + step;
  char *block = bytes == 0 || total < bytes ? nullptr : static_cast<char *>(malloc(total));
  if (!block)
    return nullptr;
  void *object = __builtin_align_up(block + sizeof(Header), step);
  headerOf(object) = {block, bytes};
  return object;
}

SUPPLIED void *omp_alloc(size_t bytes, Allocator allocator) {
  return omp_aligned_alloc(1, bytes, allocator);
}

SUPPLIED void omp_free(void *object, Allocator) {
  if (object)
    free(headerOf(object).block);
}

SUPPLIED void *omp_aligned_calloc(size_t alignment, size_t count, size_t size,
                                  Allocator allocator) {
  size_t bytes = 0;
  void *object = __builtin_mul_overflow(count, size, &bytes)
                     ? nullptr
                     : omp_aligned_alloc(alignment, bytes, allocator);
  return object ? __builtin_memset(object, 0, bytes) : nullptr;
}

SUPPLIED void *omp_calloc(size_t count, size_t size, Allocator allocator) {
  return omp_aligned_calloc(1, count, size, allocator);
}

SUPPLIED void *omp_realloc(void *old, size_t bytes, Allocator allocator, Allocator oldAllocator) {
  void *object = omp_alloc(bytes, allocator != nullAllocator ? allocator : oldAllocator);
  if (old && object)
    __builtin_memcpy(object, old, __builtin_elementwise_min(bytes, headerOf(old).bytes));
  if (object || bytes == 0)
    omp_free(old, oldAllocator);
  return object;
}

// What clang calls for the `allocate` clause. It passes the allocator as a pointer.
SUPPLIED void *__kmpc_aligned_alloc(int, size_t alignment, size_t bytes, void *allocator) {
  return omp_aligned_alloc(alignment, bytes, reinterpret_cast<Allocator>(allocator));
}

SUPPLIED void *__kmpc_alloc(int, size_t bytes, void *allocator) {
  return omp_alloc(bytes, reinterpret_cast<Allocator>(allocator));
}

SUPPLIED void __kmpc_free(int, void *object, void *allocator) {
  omp_free(object, reinterpret_cast<Allocator>(allocator));
}
