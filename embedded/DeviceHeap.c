// malloc and free for OpenMP images. LLVM 19's never reuse memory, so a kernel that keeps calling a
// function with a globalized variable runs off the end of the pool.
//
// Blocks come in four sizes for each power of two. A freed block goes on a list for its size and
// its lane, so that the lanes of a wave do not compete. No step takes a lock, which a wave could
// not release while some of its lanes wait for it.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { lanes = 64, sizesPerDoubling = 4, smallestPower = 6, sizeCount = 128 };

/// It precedes the caller's bytes.
struct __attribute__((aligned(16))) Block {
  uint64_t sizeNumber;
  /// The next in its list, while it is free.
  struct Block *next;
};

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): the heap is one for the image.
/// The host runtime fills it in.
__attribute__((visibility("protected"))) extern struct {
  char *start;
  uint64_t bytes;
} __omp_rtl_device_memory_pool;

static uint64_t usedBytes;
/// Each holds an address without its 4 low bits, and above that a count of changes, which tells a
/// block that was taken and given back from one that never left.
static uint64_t lists[sizeCount][lanes];
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

enum { alignmentBits = 4, addressBits = 44 };

static struct Block *firstOf(uint64_t list) {
  return (struct Block *)((list & ((1UL << addressBits) - 1)) << alignmentBits);
}

static bool replaceFirst(uint64_t *list, uint64_t *seen, const struct Block *first) {
  uint64_t changed = ((*seen >> addressBits) + 1) << addressBits | (uint64_t)first >> alignmentBits;
  return __atomic_compare_exchange_n(list, seen, changed, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE);
}

static struct Block *take(uint64_t *list) {
  uint64_t seen = __atomic_load_n(list, __ATOMIC_ACQUIRE);
  while (firstOf(seen) &&
         !replaceFirst(list, &seen, __atomic_load_n(&firstOf(seen)->next, __ATOMIC_RELAXED)))
    ;
  return firstOf(seen);
}

static unsigned ownLane(void) { return __builtin_amdgcn_workitem_id_x() % lanes; }

static struct Block *cut(uint64_t bytes) {
  uint64_t limit = __omp_rtl_device_memory_pool.bytes;
  if (__atomic_load_n(&usedBytes, __ATOMIC_RELAXED) + bytes > limit)
    return NULL;
  uint64_t start = __atomic_fetch_add(&usedBytes, bytes, __ATOMIC_RELAXED);
  return start + bytes <= limit ? (struct Block *)(__omp_rtl_device_memory_pool.start + start)
                                : NULL;
}

__attribute__((weak)) void *malloc(size_t bytes) {
  if (bytes >> (smallestPower + sizeCount / sizesPerDoubling - 1))
    return NULL;
  // The size is 5, 6, 7 or 8 quarters of a power of two.
  uint64_t last = bytes + sizeof(struct Block) - 1;
  if (last < 1 << smallestPower)
    last = 1 << smallestPower;
  unsigned power = 63 - __builtin_clzl(last), quarters = last >> (power - 2);
  unsigned number = (power - smallestPower) * sizesPerDoubling + quarters % sizesPerDoubling;

  struct Block *block = NULL;
  for (unsigned other = 0; !block && other < lanes; ++other) {
    block = take(&lists[number][(ownLane() + other) % lanes]);
    if (!block && other == 0)
      block = cut((uint64_t)(quarters + 1) << (power - 2));
  }
  if (!block)
    return NULL;
  block->sizeNumber = number;
  return block + 1;
}

__attribute__((weak)) void free(void *bytes) {
  if (!bytes)
    return;
  struct Block *block = (struct Block *)bytes - 1;
  uint64_t *list = &lists[block->sizeNumber][ownLane()];
  uint64_t seen = __atomic_load_n(list, __ATOMIC_RELAXED);
  do
    __atomic_store_n(&block->next, firstOf(seen), __ATOMIC_RELAXED);
  while (!replaceFirst(list, &seen, block));
}
