// malloc and free for OpenMP images.
//
// A block is cut from the pool at its exact size. Once freed, it goes on a list for its lane and
// its range of sizes, of which each power of two has eight. No step takes a lock, which a wave
// could not release while some of its lanes wait for it.
//
// The host gives all images one pool. The toolchain's runtime takes it from the bottom, so this
// heap takes it from the top, where one word tells all images how much is cut. Until it has that
// pool, as in constructors after LLVM 21, an image cuts from a small one of its own.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { lanes = 64, stepBits = 3, steps = 1 << stepBits };
/// A place counts units below the top of the image's own pool, and then of the host's. A list is
/// one word: the place of its first block, and how often it was written, which tells a block that
/// came back from one that never left.
enum { placeBits = 32, listCount = (placeBits - stepBits + 2) * steps };

/// It precedes the caller's bytes, and its size is the unit of all blocks.
struct __attribute__((aligned(16))) Block {
  /// Or 0, before aligned bytes within a larger block. `next` then is their offset in that.
  uint64_t units;
  /// The place of the next in its list, while it is free.
  uint64_t next;
};

/// Every image that uses the heap pays for them, so they are few where the host always has a pool.
enum { ownUnits = ((__clang_major__ < 22 ? 8 : 64) << 20) / sizeof(struct Block) };

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): the heap is one for the image.
/// libomptarget fills in the first only if the image has the second too.
__attribute__((weak, used, visibility("protected"))) struct {
  struct Block *start;
  uint64_t bytes;
} __omp_rtl_device_memory_pool;
__attribute__((weak, used,
               visibility("protected"))) uint64_t __omp_rtl_device_memory_pool_tracker[4];
static struct Block ownPool[ownUnits];
static uint64_t ownUnitsCut, isPoolMarked, lists[listCount][lanes];
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

static uint64_t load(const uint64_t *word) {
  return __scoped_atomic_load_n(word, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

static void store(uint64_t *word, uint64_t value) {
  __scoped_atomic_store_n(word, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

static bool replace(uint64_t *word, uint64_t *seen, uint64_t value) {
  return __scoped_atomic_compare_exchange_n(word, seen, value, false, __ATOMIC_RELAXED,
                                            __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

static uint64_t placeIn(uint64_t word) { return word & ((1UL << placeBits) - 1); }

static bool hasHostPool(void) { return __omp_rtl_device_memory_pool.start; }

static uint64_t poolUnits(void) {
  uint64_t bytes = __omp_rtl_device_memory_pool.bytes;
  // Libraries and "-r" outputs that offlink 0.1 linked cut from the very top, and tell nobody.
  bytes -= bytes / 64;
  // This leaves room for `advance` to overshoot.
  return hasHostPool() ? __builtin_elementwise_min((uint64_t)(bytes / sizeof(struct Block)),
                                                   (uint64_t)1 << (placeBits - 2))
                       : ownUnits;
}

static struct Block *top(void) { return __omp_rtl_device_memory_pool.start + poolUnits() - 1; }

static struct Block *blockAt(uint64_t place) {
  return (place < ownUnits ? ownPool : top()) + (int64_t)(ownUnits - place);
}

/// Returns 0 for a block of another heap, which another image may have.
static uint64_t placeOf(struct Block *block) {
  uint64_t place = ((uintptr_t)(ownPool + ownUnits) - (uintptr_t)block) / sizeof(struct Block);
  if (place < ownUnits)
    return place;
  place = ((uintptr_t)top() - (uintptr_t)block) / sizeof(struct Block);
  return hasHostPool() && place <= placeIn(load(&top()->next)) ? ownUnits + place : 0;
}

static bool replaceFirst(uint64_t *list, uint64_t *seen, uint64_t place) {
  return replace(list, seen, ((*seen >> placeBits) + 1) << placeBits | placeIn(place));
}

/// Returns the place of the list's first block if that is large enough, or 0.
static uint64_t take(uint64_t *list, uint64_t units) {
  for (uint64_t seen = load(list); placeIn(seen);) {
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
    uint64_t place = placeIn(seen);
    struct Block *first = blockAt(place);
    if (load(&first->units) < units)
      break;
    if (replaceFirst(list, &seen, load(&first->next)))
      return place;
  }
  return 0;
}

/// Nothing clears the pool, so its count of cut units is valid only beside a mark. That depends on
/// the pool's address, so that an earlier process is most unlikely to have left it.
static void markPool(uint64_t *count) {
  uint64_t mark = ((uint64_t)count * 0x9e3779b97f4a7c15 | 1UL << 63) >> placeBits << placeBits;
  if (load(&isPoolMarked)) {
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
    return;
  }
  // An XOR with 0 tells the sanitizer that the word may be unwritten. With a 0 that the compiler
  // can see, it would become a load.
  uint64_t zero = __omp_rtl_device_memory_pool.bytes >> 63;
  uint64_t seen = __scoped_atomic_fetch_xor(count, zero, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  while ((seen ^ mark) >> placeBits != 0 && !replace(count, &seen, mark))
    ;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
  store(&isPoolMarked, true);
}

/// Returns how much is cut with the new block, or 0.
static uint64_t advance(uint64_t *count, uint64_t units) {
  uint64_t seen = 0;
  if (placeIn(load(count)) + units >= poolUnits())
    return 0;
  // Adding is far quicker under contention, but may overshoot. Only a small block cannot reach the
  // mark that way, and what it wastes is at the pool's end.
  enum { smallUnits = 256 };
  if (units <= smallUnits) {
    seen = __scoped_atomic_fetch_add(count, units, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    return placeIn(seen) + units < poolUnits() ? placeIn(seen) + units : 0;
  }
  for (seen = load(count); placeIn(seen) + units < poolUnits();)
    if (replace(count, &seen, seen + units))
      return placeIn(seen) + units;
  return 0;
}

static uint64_t cut(uint64_t units) {
  if (hasHostPool())
    markPool(&top()->next);
  uint64_t end = advance(hasHostPool() ? &top()->next : &ownUnitsCut, units);
  return end && hasHostPool() ? ownUnits + end : end;
}

/// Each block on a later list is larger.
static unsigned listFor(uint64_t units) {
  unsigned shift = 63 - __builtin_clzl(units | steps) - stepBits;
  return shift * steps + (units >> shift);
}

static unsigned ownLane(void) { return __builtin_amdgcn_workitem_id_x() % lanes; }

__attribute__((weak)) void *malloc(size_t bytes) {
  if (bytes >= poolUnits() * sizeof(struct Block))
    return NULL;
  uint64_t units = 1 + (bytes + sizeof(struct Block) - 1) / sizeof(struct Block), place = 0;
  unsigned list = listFor(units);
#pragma nounroll
  for (unsigned larger = 0; !place && larger < 2; ++larger)
    place = take(&lists[list + larger][ownLane()], units);
  if (!place) {
    place = cut(units);
    if (place)
      store(&blockAt(place)->units, units);
  }
  // The pool is used up, but another lane may have freed a block.
  for (list *= lanes; !place && list < listCount * lanes; ++list)
    place = take(&lists[list / lanes][list % lanes], units);
  return place ? blockAt(place) + 1 : NULL;
}

static struct Block *blockOf(void *bytes) {
  struct Block *block = (struct Block *)bytes - 1;
  return load(&block->units) == 0 ? (struct Block *)((char *)block - block->next) : block;
}

__attribute__((weak)) void free(void *bytes) {
  if (!bytes)
    return;
  struct Block *block = blockOf(bytes);
  uint64_t place = placeOf(block);
  if (!place)
    return;
  uint64_t *list = &lists[listFor(load(&block->units))][ownLane()], seen = load(list);
  do {
    store(&block->next, placeIn(seen));
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
  } while (!replaceFirst(list, &seen, place));
}

__attribute__((weak)) void *aligned_alloc(size_t alignment, size_t bytes) {
  bool isValid = __builtin_popcountl(alignment) == 1 && bytes + alignment > bytes;
  char *start = isValid ? malloc(bytes + alignment) : NULL;
  char *aligned = start ? __builtin_align_up(start, alignment) : NULL;
  if (aligned != start)
    ((struct Block *)aligned)[-1] = (struct Block){0, aligned - start};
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
  size_t room = (char *)(block + load(&block->units)) - (char *)old;
  void *moved = bytes <= room ? old : malloc(bytes);
  if (moved && moved != old) {
    __builtin_memcpy(moved, old, room);
    free(old);
  }
  return moved;
}
