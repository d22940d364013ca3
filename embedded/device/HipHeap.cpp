// malloc and free for HIP code whose headers have not defined them.
#include "embedded/device/Support.h"

using GlobalPointer = __attribute__((address_space(1))) void *;

extern "C" GlobalPointer __ockl_dm_alloc(uint64_t bytes);
extern "C" void __ockl_dm_dealloc(uint64_t address);

/// ROCm aligns a block of 24 bytes to 8, but compilers count on 16.
SUPPLIED void *malloc(size_t bytes) {
  return (void *)__ockl_dm_alloc(__builtin_align_up(bytes, 16));
}
SUPPLIED void free(void *bytes) { __ockl_dm_dealloc(reinterpret_cast<uint64_t>(bytes)); }
