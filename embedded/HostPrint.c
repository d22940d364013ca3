// The host half of OpenMP's printf and assert. The link redirects each launch to the function at
// the end of this file, with --wrap.
#include "PrintBuffer.h"
#include "common/abi/EntryLayout.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int omp_get_default_device(void);
int omp_get_num_devices(void);
void *llvm_omp_target_alloc_host(size_t size, int device);
void __tgt_target_data_update_mapper(void *location, int64_t device, int32_t count, void **bases,
                                     void **pointers, int64_t *sizes, int64_t *types, void **names,
                                     void **mappers);

struct KernelArguments {
  uint32_t version, count;
  void *mappings[6];
  uint64_t tripCount, flags;
};
int __real___tgt_target_kernel(void *location, int64_t device, int32_t teams, int32_t threads,
                               void *region, struct KernelArguments *arguments);

struct Device {
  struct PrintBuffer *buffer;
  int runningRegions;
};

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): the hook has no other context.
static struct {
  pthread_mutex_t mutex;
  pthread_t watcher;
  pid_t process;
  bool isExiting;
  int deviceCount;
  struct Device *devices;
  /// The host's side of the device variable __offlink_print_buffer.
  struct PrintBuffer *mappedBuffer;
} state = {.mutex = PTHREAD_MUTEX_INITIALIZER};

__attribute__((used, section("entry_table"))) static struct PerKindEntry entry = {
    (void *)&state.mappedBuffer, "__offlink_print_buffer", sizeof(void *), 0, 0};
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

static uint64_t takeNumber(const char **data) {
  uint64_t number;
  memcpy(&number, *data, sizeof number);
  *data += sizeof number;
  return number;
}

/// Writes out the "*" of a conversion, and drops the modifiers that mean other types on the host.
static void resolveConversion(char *to, size_t size, struct Conversion conversion,
                              const char **data) {
  const char *limit = to + size - sizeof "-2147483648d";
  for (const char *from = conversion.begin; from != conversion.end - 1; ++from) {
    bool isDropped = *from == 'L' || (*from == 'l' && isOneOf(conversion.letter, "cs"));
    int star = *from == '*' ? (int)takeNumber(data) : 0;
    if (to >= limit || isDropped)
      continue;
    if (*from != '*')
      *to++ = *from;
    else if (star < 0 && from[-1] == '.')
      --to;
    else
      to += sprintf(to, "%d", star);
  }
  to[0] = conversion.letter;
  to[1] = 0;
}

static void printConversion(FILE *stream, struct Conversion conversion, const char **data) {
  char format[64];
  resolveConversion(format, sizeof format, conversion, data);
  if (conversion.letter == '%') {
    fputc('%', stream);
    return;
  }
  if (conversion.letter == 's') {
    fprintf(stream, format, *data);
    *data += strlen(*data) + 1;
    return;
  }
  union {
    uint64_t bits;
    double real;
  } value = {takeNumber(data)};
  if (isOneOf(conversion.letter, "aAeEfFgG"))
    fprintf(stream, format, value.real);
  else if (isOneOf(conversion.letter, "cdiopuxX") && conversion.isWide)
    fprintf(stream, format, value.bits);
  else if (isOneOf(conversion.letter, "cdiouxX"))
    fprintf(stream, format, (int)value.bits);
}

static void printRecord(const struct PrintRecord *record) {
  FILE *stream = record->isError ? stderr : stdout;
  if (record->isError)
    fflush(stdout);
  const char *format = record->text;
  const char *data = format + strlen(format) + 1;
  flockfile(stream);
  for (struct Conversion next = {.letter = '%'}; next.letter; format = next.end) {
    next = nextConversion(format);
    fwrite(format, 1, next.begin - format, stream);
    if (next.letter)
      printConversion(stream, next, &data);
  }
  funlockfile(stream);
}

static void printFinishedRecords(struct PrintBuffer *buffer) {
  while (buffer->printed < printBufferSize) {
    const struct PrintRecord *record = (void *)(buffer->records + buffer->printed);
    uint32_t size = __atomic_load_n(&record->size, __ATOMIC_ACQUIRE);
    if (size == 0)
      return;
    printRecord(record);
    __atomic_store_n(&buffer->printed, buffer->printed + size, __ATOMIC_RELEASE);
  }
}

static void *watchDevices(void *unused) {
  for (bool isExiting = false; !isExiting;) {
    usleep(10000);
    pthread_mutex_lock(&state.mutex);
    for (int i = 0; i < state.deviceCount; ++i)
      if (state.devices[i].runningRegions > 0)
        printFinishedRecords(state.devices[i].buffer);
    isExiting = state.isExiting;
    pthread_mutex_unlock(&state.mutex);
  }
  return unused;
}

static void stopWatching(void) {
  // A forked child has no watcher.
  if (getpid() != state.process)
    return;
  pthread_mutex_lock(&state.mutex);
  state.isExiting = true;
  pthread_mutex_unlock(&state.mutex);
  pthread_join(state.watcher, NULL);
}

static void startWatching(void) {
  int count = omp_get_num_devices();
  state.devices = count > 0 ? calloc(count, sizeof *state.devices) : NULL;
  if (!state.devices)
    return;
  state.deviceCount = count;
  state.process = getpid();
  if (pthread_create(&state.watcher, NULL, watchDevices, NULL) == 0)
    atexit(stopWatching);
}

static struct PrintBuffer *createBuffer(void *location, int device) {
  state.mappedBuffer = llvm_omp_target_alloc_host(sizeof(struct PrintBuffer), device);
  if (!state.mappedBuffer)
    return NULL;
  memset(state.mappedBuffer, 0, sizeof(struct PrintBuffer));
  void *variable = (void *)&state.mappedBuffer;
  int64_t size = sizeof(void *), toDevice = 1;
  __tgt_target_data_update_mapper(location, device, 1, &variable, &variable, &size, &toDevice, NULL,
                                  NULL);
  return state.mappedBuffer;
}

/// Returns null if the region will not run on a device.
static struct Device *beginRegion(void *location, int64_t number) {
  if (number == -1)
    number = omp_get_default_device();
  struct Device *device = NULL;
  pthread_mutex_lock(&state.mutex);
  if (!state.devices)
    startWatching();
  if (number >= 0 && number < state.deviceCount) {
    device = &state.devices[number];
    if (!device->buffer)
      device->buffer = createBuffer(location, (int)number);
    if (device->buffer)
      ++device->runningRegions;
    else
      device = NULL;
  }
  pthread_mutex_unlock(&state.mutex);
  return device;
}

static void endRegion(struct Device *device) {
  struct PrintBuffer *buffer = device->buffer;
  pthread_mutex_lock(&state.mutex);
  printFinishedRecords(buffer);
  if (--device->runningRegions == 0) {
    if (buffer->reserved > printBufferSize)
      fprintf(stderr, "offlink: device printf output beyond %d MiB in one target region was lost\n",
              printBufferSize >> 20);
    memset(buffer->records, 0, buffer->printed);
    buffer->reserved = buffer->printed = 0;
  }
  pthread_mutex_unlock(&state.mutex);
}

__attribute__((visibility("hidden"))) int
__wrap___tgt_target_kernel(void *location, int64_t number, int32_t teams, int32_t threads,
                           void *region, struct KernelArguments *arguments) {
  struct Device *device = beginRegion(location, number);
  // A "nowait" region is already in a task of its own, which now waits for the kernel.
  const uint64_t noWait = 1;
  arguments->flags &= ~noWait;
  int result = __real___tgt_target_kernel(location, number, teams, threads, region, arguments);
  if (device)
    endRegion(device);
  return result;
}
