// Gives an image's heap its pool before the first launch, where libomptarget does not. A program
// and each of its shared libraries have a copy of this code, and share one pool on each device.
#include "HostLaunch.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

/// As device/DeviceHeap.c has it.
struct Pool {
  void *start;
  uint64_t bytes;
};

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): the hook has no other context.
/// The dynamic linker unifies it. A change to it needs a new name.
__attribute__((weak)) struct {
  pthread_mutex_t mutex;
  struct Pool pools[mostDevices];
} __offlink_heap_state_1 = {.mutex = PTHREAD_MUTEX_INITIALIZER};
#define shared __offlink_heap_state_1

static struct Pool imagePool;
static bool imageKnowsPool[mostDevices];
REGISTER_VARIABLE(imagePool, "__omp_rtl_device_memory_pool");
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

/// The variable and its default are those of the libomptargets that do have a pool.
static uint64_t poolBytes(void) {
  const char *setting = getenv("LIBOMPTARGET_HEAP_SIZE");
  uint64_t bytes = setting ? strtoull(setting, NULL, 10) : 0;
  return bytes ? bytes : 512 << 20;
}

/// If the device has no room for it, the image makes do with the pool that it has of its own.
static void givePool(int device) {
  pthread_mutex_lock(&shared.mutex);
  if (!imageKnowsPool[device]) {
    struct Pool *pool = &shared.pools[device];
    if (!pool->start) {
      pool->bytes = poolBytes();
      pool->start = omp_target_alloc(pool->bytes, device);
    }
    imagePool = *pool;
    copyVariable(&imagePool, sizeof imagePool, device, toDevice);
    __atomic_store_n(&imageKnowsPool[device], true, __ATOMIC_RELEASE);
  }
  pthread_mutex_unlock(&shared.mutex);
}

__attribute__((visibility("hidden"))) int
__wrap___tgt_target_kernel(void *location, int64_t number, int32_t teams, int32_t threads,
                           void *region, struct KernelArguments *arguments) {
  int device = deviceOfLaunch(number);
  if (device >= 0 && !__atomic_load_n(&imageKnowsPool[device], __ATOMIC_ACQUIRE))
    givePool(device);
  return __real___tgt_target_kernel(location, number, teams, threads, region, arguments);
}
