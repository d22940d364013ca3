// Device constructors and destructors run once for the image, however many slices it has.

// RUN: %{prepare}
// RUN: %{as-hip} -O2 -fgpu-allow-device-init
// RUN: %{as-openmp} -O2

// The stock link gives them a dynamic stack, which a large frame overflows.
// RUN: export WAYS=sliced
// RUN: %{as-hip} -O2 -fgpu-allow-device-init -DLARGE_FRAME

//--- tracked.h
#include "offload.h"
BEGIN_DEVICE
extern DEVICE unsigned constructed, *destroyed;
END_DEVICE

// OpenMP constructs objects on the device. HIP does not, but has constructor functions.
#ifdef __HIP__
struct Tracked {
  unsigned value;
};
#define TRACKED(name, seed)                                                                        \
  DEVICE Tracked name;                                                                             \
  static DEVICE __attribute__((constructor)) void construct##seed() {                              \
    name.value = 10 * opaque(seed), constructed += seed;                                           \
  }
#else
BEGIN_DEVICE
struct Tracked {
  unsigned value;
  Tracked(unsigned seed) : value(10 * opaque(seed)) { constructed += opaque(seed); }
};
END_DEVICE
#define TRACKED(name, seed) Tracked name(seed);
#endif

#ifdef __AMDGPU__
#define DESTRUCTOR(amount)                                                                         \
  static DEVICE __attribute__((destructor, used)) void destroy##amount() { *destroyed += amount; }
#else
#define DESTRUCTOR(amount)
#endif

//--- first.cpp
#include "tracked.h"
BEGIN_DEVICE
DEVICE unsigned constructed, *destroyed;
TRACKED(one, 1)
TRACKED(twenty, 20)
DESTRUCTOR(4)
END_DEVICE

KERNEL(readOne) { return lane ? 0 : one.value; }
KERNEL(readTwenty) { return lane ? 0 : twenty.value; }

//--- second.cpp
#include "tracked.h"
BEGIN_DEVICE
// No kernel reads this one.
TRACKED(unread, 300)
#if defined(__AMDGPU__) && defined(LARGE_FRAME)
static DEVICE __attribute__((constructor, used)) void constructInLargeFrame() {
  volatile unsigned numbers[5000];
  numbers[opaque(4999)] = 0;
  constructed += numbers[4999];
}
#endif
DESTRUCTOR(50)
END_DEVICE

KERNEL(countConstructed) { return lane ? 0 : constructed; }

// Host memory outlives the image. This runs after the exit handlers, which unload that.
static unsigned *pinned;
static __attribute__((destructor)) void report() { printf("destroyed %u\n", *pinned); }

#ifdef __HIP__
extern "C" hipError_t hipHostMalloc(void *, size_t, unsigned);
#endif

int main() {
#ifdef __HIP__
  hipHostMalloc(&pinned, sizeof *pinned, 0);
#else
  pinned = (unsigned *)llvm_omp_target_alloc_host(sizeof *pinned, 0);
#endif
  *pinned = 0;
  WRITE_FROM_HOST(destroyed, pinned);
  RUN(readOne);
  RUN(readTwenty);
  RUN(countConstructed);
}

//--- expected
// readOne 10
// readTwenty 200
// countConstructed 321
// destroyed 54
