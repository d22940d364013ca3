// What the host's code in this folder uses of libomptarget. The link redirects each launch to the
// hooks for printing and for the heap, with --wrap, and chains them if a program has both.
#pragma once

#include "common/abi/EntryLayout.h"

#include <stddef.h>

int omp_get_default_device(void);
int omp_get_initial_device(void);
int omp_get_num_devices(void);
void *omp_target_alloc(size_t size, int device);
void *omp_get_mapped_ptr(const void *address, int device);
int omp_target_is_present(const void *address, int device);
int omp_target_memcpy(void *to, const void *from, size_t bytes, size_t toOffset, size_t fromOffset,
                      int toDevice, int fromDevice);
void *llvm_omp_target_alloc_host(size_t size, int device);

/// Lists with one entry for each thing that a construct maps. The last two may be null.
struct Maps {
  void **bases, **begins;
  int64_t *sizes, *types;
  void **names, **mappers;
};
#define MAP_PARAMETERS                                                                             \
  void *location, int64_t device, int32_t count, void **bases, void **begins, int64_t *sizes,      \
      int64_t *types, void **names, void **mappers
typedef void MapFunction(MAP_PARAMETERS);
typedef void DeferredMapFunction(MAP_PARAMETERS, int32_t dependences, void *,
                                 int32_t unaliasedDependences, void *);
MapFunction __tgt_target_data_begin_mapper, __tgt_target_data_end_mapper,
    __tgt_target_data_update_mapper;
DeferredMapFunction __tgt_target_data_begin_nowait_mapper, __tgt_target_data_end_nowait_mapper;

struct KernelArguments {
  uint32_t version, count;
  struct Maps maps;
  uint64_t tripCount, flags;
};
enum { noWait = 1 };
typedef int LaunchFunction(void *location, int64_t device, int32_t teams, int32_t threads,
                           void *region, struct KernelArguments *arguments);
LaunchFunction __tgt_target_kernel, __real___tgt_target_kernel;

enum { mostDevices = 256 };

/// Returns -1 unless a launch with this number goes to a device.
static inline int deviceOfLaunch(int64_t number) {
  if (number == -1)
    number = omp_get_default_device();
  return number >= 0 && number < mostDevices && number < omp_get_num_devices() ? (int)number : -1;
}

/// Makes `variable` the host's side of the image's variable `symbol`. The link puts the entry that
/// has this release's layout into the table, and drops the other.
#define REGISTER_VARIABLE(variable, symbol)                                                        \
  __attribute__((used, section("entry_table"))) static struct NarrowEntry narrowEntry = {          \
      .address = &(variable), .name = (symbol), .size = sizeof(variable)};                         \
  __attribute__((used, section("entry_table"))) static struct WideEntry wideEntry = {              \
      .version = 1,                                                                                \
      .kind = openMPKindNumber,                                                                    \
      .address = &(variable),                                                                      \
      .name = (symbol),                                                                            \
      .size = sizeof(variable)}

enum { toDevice = 1, fromDevice = 2 };

/// This loads the image if need be, which runs its constructors.
static inline void copyVariable(void *variable, int64_t bytes, int device, int64_t direction) {
  __tgt_target_data_update_mapper(NULL, device, 1, &variable, &variable, &bytes, &direction, NULL,
                                  NULL);
}
