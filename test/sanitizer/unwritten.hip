// A value from unwritten memory is reported when it decides something, and not before.

// RUN: %{setup} && %{program}
// DEFINE: %{finds} = 2>&1 | FileCheck %s --check-prefix
#include "cases.h"

extern "C" __global__ void copy(int *out, const int *in) { out[threadIdx.x] = in[threadIdx.x]; }

extern "C" __global__ void decide(int *out, const int *in) {
  if (in[threadIdx.x] == 12345)
    out[threadIdx.x] = 1;
}
// It has been through a kernel and through a copy by the host.
// RUN: not %{sanitize} global %{finds}=GLOBAL
// GLOBAL:      error: kernel 'decide': an uninitialised value decides a branch
// GLOBAL:        work-item (40, 0, 0)
// GLOBAL-NEXT:   at {{.*}}unwritten.hip:10:
// GLOBAL-NEXT: it was read from global memory
// GLOBAL:        is 160 bytes into a device allocation of 256 bytes

extern "C" __global__ void lookUp(int *out, unsigned filled) {
  __shared__ unsigned tile[64];
  if (threadIdx.x < filled)
    tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[tile[63 - threadIdx.x] % 64] = 1;
}
// RUN: not %{sanitize} lds %{finds}=LDS
// LDS: error: kernel 'lookUp': an uninitialised value decides an address
// LDS: it was read from LDS
// LDS: offset 252 in the workgroup's 256 bytes of LDS

extern "C" __global__ void count(int *out, unsigned filled) {
  volatile float own[8];
  for (unsigned i = 0; i < filled; ++i)
    own[i] = 1;
  if (own[7] * 2 + 1 < 0)
    atomicAdd(out, 1);
}
// RUN: not %{sanitize} stack %{finds}=STACK
// STACK: error: kernel 'count': an uninitialised value decides a branch
// STACK: it was read from the stack

struct alignas(4) Optional {
  bool isSet;
  char value;
};

/// Padding, lanes whose value is not selected, and a byte that changes beside unwritten ones.
extern "C" __global__ void harmless(int *out, Optional *options, const int *half) {
  if (__builtin_bit_cast(Optional, *reinterpret_cast<volatile int *>(options)).isSet)
    out[0] = 1;
  int loaded = static_cast<const volatile int *>(half)[threadIdx.x];
  out[threadIdx.x < 32 ? loaded : 1] = 2;
  __atomic_fetch_add(&options[1].value, 1, __ATOMIC_RELAXED);
}

// RUN: %{sanitize} right 2>&1 | count 0
int main(int, char **arguments) {
  const char *name = arguments[1];
  int *partly = unwritten(64), *moved = zeros(64), *again = zeros(64);
  hipMemset(partly, 0, (is(name, "global") ? 40 : 64) * sizeof(int));
  copy<<<1, 64>>>(moved, partly);
  hipMemcpy(again, moved, 64 * sizeof(int));
  decide<<<1, 64>>>(zeros(64), again);
  lookUp<<<1, 64>>>(zeros(64), is(name, "lds") ? 63 : 64);
  count<<<1, 1>>>(zeros(1), is(name, "stack") ? 7 : 8);

  auto *options = reinterpret_cast<Optional *>(unwritten(2));
  hipMemset(&options[0].isSet, 0, 1), hipMemset(&options[1].value, 0, 1);
  int *half = unwritten(64);
  hipMemset(half, 0, 32 * sizeof(int));
  harmless<<<1, 64>>>(zeros(2), options, half);
}
