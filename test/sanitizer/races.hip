// A race is reported once, with both sides, and the program goes on.

// RUN: %{setup} && %{program}
// DEFINE: %{finds} = 2>&1 | FileCheck %s --implicit-check-not=error --check-prefixes=END,
#include "cases.h"

__device__ int neighbour(const int *tile) { return tile[(threadIdx.x + 64) % 256]; }

extern "C" __global__ void shift(int *out, bool waits) {
  __shared__ int tile[256];
  tile[threadIdx.x] = int(threadIdx.x);
  if (waits)
    __syncthreads();
  out[blockIdx.x * 256 + threadIdx.x] = neighbour(tile);
}
// RUN: not %{sanitize} barrier %{finds}TILE
// TILE:      error: kernel 'shift': race in LDS: write of 4 bytes
// TILE-NEXT:   instruction 'ds_write_b32
// TILE-NEXT:   in wave 1 of workgroup (0, 0, 0), work-item (64, 0, 0)
// TILE-NEXT:   at {{.*}}races.hip:11:21 in shift
// TILE-NEXT: and an earlier read of 4 bytes
// TILE-NEXT:   instruction 'ds_read_b32
// TILE-NEXT:   in wave 0 of workgroup (0, 0, 0), work-item (0, 0, 0)
// TILE-NEXT:   at {{.*}}races.hip:7:{{[0-9]+}} in neighbour(int const*)
// TILE-NEXT:   inlined at {{.*}}races.hip:14:{{[0-9]+}} in shift
// TILE-NEXT: nothing orders them
// TILE-NEXT:   offset 256 in the workgroup's 1024 bytes of LDS

extern "C" __global__ void unfenced(int *out) {
  __shared__ int value;
  if (threadIdx.x == 0)
    asm volatile("ds_write_b32 %0, %1" : : "v"(0), "v"(7), "v"(&value) : "memory");
  asm volatile("s_barrier" : : : "memory");
  out[threadIdx.x] = value;
}
// RUN: not %{sanitize} unfenced %{finds}UNFENCED
// UNFENCED: error: kernel 'unfenced': race in LDS: read of 4 bytes
// UNFENCED: the earlier one was not complete at the barrier

__device__ int parts[8], arrivals;

template <int Release, int Acquire> __global__ void lastSums(int *total) {
  parts[blockIdx.x] = int(blockIdx.x) + 1;
  if (__atomic_fetch_add(&arrivals, 1, Release) != 7)
    return;
  __atomic_thread_fence(Acquire);
  *total = parts[threadIdx.x];
}
// RUN: not %{sanitize} release %{finds}RELEASE
// RELEASE: error: {{.*}} race in global memory: read of 4 bytes
// RELEASE:   in wave 0 of workgroup (7, 0, 0)
// RELEASE:   in wave 0 of workgroup (0, 0, 0)
// RELEASE: a wait or release fence is missing
// RELEASE-NEXT: address 0x{{.*}} is 0 bytes into variable 'parts' of 32 bytes
// RUN: not %{sanitize} acquire %{finds}ACQUIRE
// ACQUIRE: error: {{.*}} race in global memory: read of 4 bytes
// ACQUIRE: an acquire fence is missing

extern "C" __global__ void bytes(char *out, unsigned spacing) {
  out[blockIdx.x / spacing] = char(blockIdx.x + 1);
}
// RUN: not %{sanitize} bytes %{finds}BYTES
// BYTES: error: kernel 'bytes': race in global memory: write of 1 byte
// BYTES: is 0 bytes into a device allocation of 400 bytes

extern "C" __global__ void sameValue(int *found) { *found = 1; }

// RUN: for seed in 0 1 2; do timeout 60 offlink run --sanitize --seed $seed ./program right 2>&1 | count 1; done
// END: ran
// END-NEXT: error: --sanitize made 1 finding
int main(int, char **arguments) {
  const char *name = arguments[1];
  bool right = is(name, "right");
  for (int launch = 0; launch < 2 && (right || is(name, "barrier")); ++launch)
    shift<<<3, 256>>>(zeros(768), right);
  if (is(name, "unfenced"))
    unfenced<<<1, 128>>>(zeros(128));
  if (is(name, "release"))
    lastSums<__ATOMIC_RELAXED, __ATOMIC_ACQUIRE><<<8, 1>>>(zeros(1));
  if (is(name, "acquire"))
    lastSums<__ATOMIC_RELEASE, __ATOMIC_RELAXED><<<8, 1>>>(zeros(1));
  if (right || is(name, "bytes"))
    bytes<<<8, 1>>>(reinterpret_cast<char *>(zeros(100)), right ? 1 : 2);
  if (right) {
    lastSums<__ATOMIC_RELEASE, __ATOMIC_ACQUIRE><<<8, 1>>>(zeros(1));
    sameValue<<<4, 128>>>(zeros(1));
  }
  printf("ran\n");
}
