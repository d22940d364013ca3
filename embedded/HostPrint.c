// The host half of OpenMP's printf and assert.
//
// A program and each of its shared libraries have a copy of this code, and an image. A region in an
// inline function may run from any of those images, so they share the rings, through one variable
// that the dynamic linker unifies just as it does the region's.
#include "HostLaunch.h"
#include "PrintRecords.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

/// The link sets it if the image has DeviceFarewell.c.
extern const bool __offlink_print_at_exit;

struct Device {
  struct PrintBuffer *buffer;
  int runningRegions;
  bool awaitsDestructors;
};

struct Image {
  struct Image *next;
  /// The host's side of the device variable.
  struct PrintMailbox mailbox;
  bool isListed, knowsRing[mostDevices];
};

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): the hook has no other context.
/// A change to this, or to what it points to, needs a new name.
__attribute__((weak)) struct {
  pthread_mutex_t mutex;
  struct Image *images;
  struct Device devices[mostDevices];
} __offlink_print_state_3 = {.mutex = PTHREAD_MUTEX_INITIALIZER};
#define shared __offlink_print_state_3

/// libomptarget may copy the mailbox to a device that has notes.
static struct Image image = {.mailbox.mayHaveNotes = true};
static struct {
  pthread_t thread;
  /// A forked child has no watcher, and so starts its own.
  pid_t process;
} watcher;

REGISTER_VARIABLE(image.mailbox, "__offlink_print_mailbox");
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

/// A thread that launches a region may hold stdout's lock, so that one always comes first.
static void lock(void) {
  flockfile(stdout);
  pthread_mutex_lock(&shared.mutex);
}

static void unlock(void) {
  pthread_mutex_unlock(&shared.mutex);
  funlockfile(stdout);
}

static void watchDevice(struct Device *device) {
  bool hasEnded =
      device->awaitsDestructors && __atomic_load_n(&device->buffer->haveEnded, __ATOMIC_ACQUIRE);
  if (device->runningRegions > 0 || device->awaitsDestructors)
    drain(device->buffer, printBufferSize);
  if (hasEnded) {
    device->awaitsDestructors = false;
    __atomic_store_n(&device->buffer->isLeft, true, __ATOMIC_RELEASE);
  }
}

static void *watchDevices(void *unused) {
  for (bool goesOn = true; goesOn;) {
    usleep(10000);
    lock();
    for (int i = 0; i < mostDevices; ++i)
      watchDevice(&shared.devices[i]);
    goesOn = watcher.process != 0 && pthread_equal(watcher.thread, pthread_self());
    unlock();
  }
  return unused;
}

static void startWatching(void) {
  if (watcher.process == getpid())
    return;
  watcher.process = getpid();
  // The device would wait for it for ever.
  if (pthread_create(&watcher.thread, NULL, watchDevices, NULL) != 0) {
    fputs("offlink: cannot start the thread for device printf\n", stderr);
    abort();
  }
}

static bool fetch(void *to, const void *from, size_t bytes, int device) {
  return omp_target_memcpy(to, from, bytes, 0, 0, omp_get_initial_device(), device) == 0;
}

static void printEarlyRecords(const struct PrintBuffer *onDevice, int device) {
  size_t bytes = sizeof(struct PrintBuffer) + earlyBufferSize;
  struct PrintBuffer *copy = malloc(bytes);
  if (copy && fetch(copy, onDevice, bytes, device)) {
    drain(copy, earlyBufferSize);
    if (copy->droppedCalls)
      fprintf(stderr,
              "offlink: %lu calls of device printf did not fit in %d MiB, and were dropped\n",
              copy->droppedCalls, earlyBufferSize >> 20);
    if (copy->hasFailed)
      abort();
  }
  free(copy);
}

static struct PrintNotes fetchNotes(struct Image *owner, int device) {
  copyVariable(&owner->mailbox, sizeof owner->mailbox, device, fromDevice);
  const void *mailbox = omp_get_mapped_ptr(&owner->mailbox, device);
  struct PrintNotes notes;
  if (owner->mailbox.mayHaveNotes && mailbox &&
      fetch(&notes, (const struct PrintNotes *)mailbox - 1, sizeof notes, device) &&
      notes.mailbox == mailbox)
    return notes;
  return (struct PrintNotes){0};
}

static void giveRing(struct Image *owner, int number) {
  struct Device *device = &shared.devices[number];
  owner->knowsRing[number] = true;
  struct PrintNotes notes = fetchNotes(owner, number);
  if (notes.earlyBuffer)
    printEarlyRecords(notes.earlyBuffer, number);
  owner->mailbox = (struct PrintMailbox){.hostBuffer = device->buffer, .mayHaveNotes = true};
  copyVariable(&owner->mailbox, sizeof owner->mailbox, number, toDevice);
  if (notes.hasFarewell) {
    ++device->buffer->farewells;
    device->awaitsDestructors = true;
  }
}

/// Returns null if the device has no memory for it.
static struct PrintBuffer *makeRing(int device) {
  const struct PrintCounters zeros = {0};
  struct PrintCounters *counters = omp_target_alloc(sizeof zeros, device);
  if (!counters || omp_target_memcpy(counters, &zeros, sizeof zeros, 0, 0, device,
                                     omp_get_initial_device()) != 0)
    return NULL;
  size_t bytes = sizeof(struct PrintBuffer) + printBufferSize;
  struct PrintBuffer *buffer = llvm_omp_target_alloc_host(bytes, device);
  if (buffer) {
    memset(buffer, 0, bytes);
    buffer->counters = counters;
  }
  return buffer;
}

/// Returns null unless the number is that of a device with a ring.
static struct Device *connectDevice(int number) {
  if (number < 0)
    return NULL;
  struct Device *device = &shared.devices[number];
  if (!device->buffer)
    device->buffer = makeRing(number);
  if (!device->buffer)
    return NULL;
  startWatching();
  for (struct Image *each = shared.images; each; each = each->next)
    if (!each->knowsRing[number])
      giveRing(each, number);
  return device;
}

/// An image may have been loaded, and so have run its constructors, without any launch.
static void connectLoadedImages(void) {
  lock();
  for (int number = 0; number < omp_get_num_devices() && number < mostDevices; ++number)
    if (image.knowsRing[number] ? __offlink_print_at_exit
                                : omp_target_is_present(&image.mailbox, number))
      connectDevice(number);
  unlock();
}

/// It runs just after the image is registered, so what it asks to run at exit does so before that
/// is undone.
__attribute__((constructor(102))) static void listImage(void) {
  lock();
  if (!image.isListed) {
    image.isListed = true;
    image.next = shared.images;
    shared.images = &image;
    atexit(connectLoadedImages);
  }
  unlock();
}

/// The library may be about to be unloaded. One that prints at exit never is, and keeps watching.
__attribute__((destructor(102))) static void unlistImage(void) {
  if (__offlink_print_at_exit)
    return;
  lock();
  for (struct Image **link = &shared.images; *link; link = &(*link)->next)
    if (*link == &image) {
      *link = image.next;
      break;
    }
  bool isWatching = watcher.process == getpid();
  watcher.process = 0;
  pthread_t thread = watcher.thread;
  unlock();
  if (isWatching)
    pthread_join(thread, NULL);
}

static struct Device *beginRegion(int64_t number) {
  listImage();
  lock();
  struct Device *device = connectDevice(deviceOfLaunch(number));
  if (device)
    ++device->runningRegions;
  unlock();
  return device;
}

/// Ends the region if the ring is printed up to `end`, or if no other region can be writing to it.
static bool tryEndRegion(struct Device *device, uint64_t end) {
  lock();
  drain(device->buffer, printBufferSize);
  bool isPrinted = device->buffer->printed >= end || device->runningRegions == 1;
  device->runningRegions -= isPrinted;
  unlock();
  return isPrinted;
}

/// The region's last records may stand behind one that another region is still writing. Only then
/// is the counter worth a copy from the device.
static void endRegion(struct Device *device) {
  if (tryEndRegion(device, UINT64_MAX))
    return;
  struct PrintCounters counters = {0};
  fetch(&counters, device->buffer->counters, sizeof counters, (int)(device - shared.devices));
  while (!tryEndRegion(device, counters.reserved))
    sched_yield();
}

__attribute__((visibility("hidden"))) int
__wrap___tgt_target_kernel(void *location, int64_t number, int32_t teams, int32_t threads,
                           void *region, struct KernelArguments *arguments) {
  struct Device *device = beginRegion(number);
  // A "nowait" region is already in a task of its own, which now waits for the kernel.
  const uint64_t noWait = 1;
  arguments->flags &= ~noWait;
  int result = __real___tgt_target_kernel(location, number, teams, threads, region, arguments);
  if (device)
    endRegion(device);
  return result;
}
