// malloc and free for OpenMP images. LLVM 19's never reuse memory, so a kernel that keeps calling a
// function with a globalized variable runs off the end of the pool.
//
// Blocks come in eight sizes for each power of two. A freed block goes on a list for its size and
// its lane, so that the lanes of a wave do not compete. No step takes a lock, which a wave could
// not release while some of its lanes wait for it.
//
// The host gives all images one pool. The runtime's own heap takes it from the bottom, so this one
// takes it from the top. The topmost word names the image that used it last; any other must then
// forget its lists, and does so by starting a new era.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { lanes = 64, stepBits = 3, steps = 1 << stepBits };
/// A list is one word. It says where its first block is, in units below the pool's top, in which
/// era it was written, and how often, which tells a block that came back from one that never left.
enum { placeBits = 30, eraBits = 18 };
enum { isInside = 1 << 20 };

/// It precedes the caller's bytes, and its size is the unit of all blocks.
struct __attribute__((aligned(16))) Block {
  /// Or isInside, before aligned bytes within a larger block. `next` then is their offset in that.
  uint64_t sizeNumber;
  /// The place of the next in its list, while it is free.
  uint64_t next;
};

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): the heap is one for the image.
/// The host runtime fills it in.
__attribute__((visibility("protected"))) extern struct {
  struct Block *start;
  uint64_t bytes;
} __omp_rtl_device_memory_pool;

static uint64_t usedUnits, era;
static uint64_t lists[(placeBits - stepBits + 2) * steps][lanes];
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

static uint64_t lowBits(uint64_t word, unsigned count) { return word & ((1UL << count) - 1); }

static uint64_t poolUnits(void) {
  uint64_t units = __omp_rtl_device_memory_pool.bytes / sizeof(struct Block);
  return units >> placeBits ? lowBits(~0UL, placeBits) : units;
}

static struct Block *top(void) { return __omp_rtl_device_memory_pool.start + poolUnits() - 1; }

static uint64_t currentEra(void) {
  uint64_t *lastUser = &top()->next;
  if (__atomic_load_n(lastUser, __ATOMIC_ACQUIRE) != (uint64_t)&era) {
    __atomic_fetch_add(&era, 1, __ATOMIC_RELAXED);
    __atomic_store_n(lastUser, (uint64_t)&era, __ATOMIC_RELEASE);
  }
  return lowBits(__atomic_load_n(&era, __ATOMIC_RELAXED), eraBits);
}

/// 0 if the list is empty.
static uint64_t firstOf(uint64_t list, uint64_t now) {
  return lowBits(list >> placeBits, eraBits) == now ? lowBits(list, placeBits) : 0;
}

static bool replaceFirst(uint64_t *list, uint64_t *seen, uint64_t place, uint64_t now) {
  uint64_t writes = (*seen >> (placeBits + eraBits)) + 1;
  uint64_t changed = (writes << eraBits | now) << placeBits | lowBits(place, placeBits);
  return __atomic_compare_exchange_n(list, seen, changed, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE);
}

static uint64_t take(uint64_t *list, uint64_t now) {
  uint64_t seen = __atomic_load_n(list, __ATOMIC_ACQUIRE), first;
  while ((first = firstOf(seen, now)) &&
         !replaceFirst(list, &seen, __atomic_load_n(&(top() - first)->next, __ATOMIC_RELAXED), now))
    ;
  return first;
}

static uint64_t cut(uint64_t units) {
  if (__atomic_load_n(&usedUnits, __ATOMIC_RELAXED) + units >= poolUnits())
    return 0;
  uint64_t place = __atomic_add_fetch(&usedUnits, units, __ATOMIC_RELAXED);
  return place < poolUnits() ? place : 0;
}

/// The number of the largest size that is no more than `units`.
static unsigned numberOf(uint64_t units) {
  unsigned shift = 63 - __builtin_clzl(units | steps) - stepBits;
  return shift * steps + (units >> shift);
}

static uint64_t unitsOf(unsigned number) {
  return number < steps ? number : (uint64_t)(steps + number % steps) << (number / steps - 1);
}

static unsigned ownLane(void) { return __builtin_amdgcn_workitem_id_x() % lanes; }

__attribute__((weak)) void *malloc(size_t bytes) {
  if (bytes >= poolUnits() * sizeof(struct Block))
    return NULL;
  uint64_t units = 1 + (bytes + sizeof(struct Block) - 1) / sizeof(struct Block),
           now = currentEra();
  unsigned number = numberOf(units - 1) + 1;
  uint64_t place = take(&lists[number][ownLane()], now);
  if (!place)
    place = cut(unitsOf(number));
  // The pool is nearly used up. A block of the exact size may fit, or another lane have one.
  if (!place) {
    place = cut(units);
    if (place)
      number = numberOf(units);
  }
  for (unsigned list = number * lanes; !place && list < sizeof lists / sizeof **lists; ++list)
    place = take(&lists[number = list / lanes][list % lanes], now);
  if (!place)
    return NULL;
  struct Block *block = top() - place;
  block->sizeNumber = number;
  return block + 1;
}

static struct Block *blockOf(void *bytes) {
  struct Block *block = (struct Block *)bytes - 1;
  return block->sizeNumber == isInside ? (struct Block *)((char *)block - block->next) : block;
}

__attribute__((weak)) void free(void *bytes) {
  if (!bytes)
    return;
  struct Block *block = blockOf(bytes);
  // An image with the runtime's own heap may have allocated it.
  uint64_t place = top() - block;
  if (place > __atomic_load_n(&usedUnits, __ATOMIC_RELAXED))
    return;
  uint64_t *list = &lists[block->sizeNumber][ownLane()];
  uint64_t now = currentEra(), seen = __atomic_load_n(list, __ATOMIC_RELAXED);
  do
    __atomic_store_n(&block->next, firstOf(seen, now), __ATOMIC_RELAXED);
  while (!replaceFirst(list, &seen, place, now));
}

__attribute__((weak)) void *aligned_alloc(size_t alignment, size_t bytes) {
  bool isValid = __builtin_popcountl(alignment) == 1 && bytes + alignment > bytes;
  char *start = isValid ? malloc(bytes + alignment) : NULL;
  char *aligned = start ? __builtin_align_up(start, alignment) : NULL;
  if (aligned != start)
    ((struct Block *)aligned)[-1] = (struct Block){isInside, aligned - start};
  return aligned;
}

__attribute__((weak)) int posix_memalign(void **result, size_t alignment, size_t bytes) {
  enum { noMemory = 12, invalid = 22 };
  if (__builtin_popcountl(alignment) != 1 || alignment < sizeof(void *))
    return invalid;
  void *aligned = aligned_alloc(alignment, bytes);
  if (aligned)
    *result = aligned;
  return aligned ? 0 : noMemory;
}

__attribute__((weak)) void *realloc(void *old, size_t bytes) {
  if (!old)
    return malloc(bytes);
  struct Block *block = blockOf(old);
  size_t room = (char *)(block + unitsOf(block->sizeNumber)) - (char *)old;
  void *moved = bytes <= room ? old : malloc(bytes);
  if (moved && moved != old) {
    __builtin_memcpy(moved, old, room);
    free(old);
  }
  return moved;
}
