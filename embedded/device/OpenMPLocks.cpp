// OpenMP's locks. The link lets the lanes of a wave take turns from a lock's acquisition to its
// release, if one function has both. Otherwise a lane may find the lock held by another of its
// wave, which cannot run while it waits.
#include "embedded/device/Support.h"
#include "embedded/openmp/Release.h"

namespace {

/// 0 if free. Otherwise its holder, above a count of how often that has set it.
using Lock = uint64_t;
constexpr unsigned countBits = 14, threadBits = 10, teamBits = 24, packetAlignmentBits = 6;

/// Kernels that run at the same time have different dispatch packets.
INLINED uint64_t self() {
  uint64_t packet = reinterpret_cast<uint64_t>(gpu::packet()) >> packetAlignmentBits;
  uint16_t kernel = packet ^ packet >> 16;
  return (uint64_t(kernel) << teamBits | gpu::team() % (1 << teamBits)) << threadBits |
         gpu::thread();
}

/// The stack has no atomics, and needs none.
INLINED Lock read(Lock *lock) {
  return gpu::isOnStack(lock) ? *lock : gpu::load<gpu::onDevice>(lock);
}

INLINED void write(Lock *lock, Lock value) {
  if (gpu::isOnStack(lock))
    *lock = value;
  else
    gpu::store<gpu::onDevice>(lock, value);
}

/// Returns the new count, or 0. `seen` is then the lock as another has set it.
INLINED int trySet(Lock *lock, bool mayNest, Lock &seen) {
  // This keeps OpenMPOpt from letting all threads run a sequential part that has locks.
  __kmpc_syncwarp(0);
  Lock taken = self() << countBits | 1;
  seen = read(lock);
  if (mayNest && seen != 0 && seen >> countBits == self()) {
    write(lock, seen + 1);
    return (seen + 1) % (1 << countBits);
  }
  if (seen != 0)
    return 0;
  if (gpu::isOnStack(lock))
    *lock = taken;
  else if (!gpu::replace<gpu::onDevice>(lock, seen, taken))
    return 0;
  gpu::acquireFromDevice();
  return 1;
}

INLINED void set(Lock *lock, bool mayNest) {
  for (Lock seen = 0; !trySet(lock, mayNest, seen); gpu::pause())
    if ((seen >> countBits) / gpu::waveSize() == self() / gpu::waveSize())
      fail(
          "offlink: thread %lu waits for an OpenMP lock that thread %lu of its wave holds; set and "
          "unset it in one function, under one condition and with no barrier between\n",
          gpu::thread(), (seen >> countBits) % (1 << threadBits));
}

INLINED int test(Lock *lock, bool mayNest) {
  Lock seen = 0;
  return trySet(lock, mayNest, seen);
}

INLINED void unset(Lock *lock) {
  Lock seen = read(lock);
  gpu::releaseToDevice();
  write(lock, seen % (1 << countBits) > 1 ? seen - 1 : 0);
}

} // namespace

#define LOCK_ROUTINES(kind, mayNest)                                                               \
  SUPPLIED void omp_init_##kind(Lock *lock) { *lock = 0; }                                         \
  SUPPLIED void omp_init_##kind##_with_hint(Lock *lock, int) { *lock = 0; }                        \
  SUPPLIED void omp_destroy_##kind(Lock *) {}                                                      \
  SUPPLIED void omp_set_##kind(Lock *lock) { set(lock, mayNest); }                                 \
  SUPPLIED int omp_test_##kind(Lock *lock) { return test(lock, mayNest); }                         \
  SUPPLIED void omp_unset_##kind(Lock *lock) { unset(lock); }
LOCK_ROUTINES(lock, false)
LOCK_ROUTINES(nest_lock, true)
