// HIP's host interface, through AMD's own headers. Built the old way, in which the compiler writes
// the registration code, since stock clang-linker-wrapper 19 does not register managed variables.

// Debian's HIP headers call functions that clang 23 no longer declares.
// UNSUPPORTED: llvm-23

// RUN: %{setup} && %{hip-headers} -O2 --no-offload-new-driver -nogpulib %s -o test
// RUN: offlink run ./test 2>&1 | FileCheck %s

#include <hip/hip_runtime.h>
#include <stdio.h>

__device__ int table[4] = {1, 2, 3, 4};
__constant__ int factor;
__managed__ int managed = 40;

__global__ void scale(int *values) { values[__builtin_amdgcn_workitem_id_x()] *= factor; }
__global__ void bump(int by) { managed += by + table[3]; }

void say(const char *what, hipError_t status) { printf("%s: %s\n", what, hipGetErrorName(status)); }

void symbols() {
  int three = 3, got[4], *address;
  size_t size;
  hipMemcpyToSymbol(HIP_SYMBOL(factor), &three, sizeof three);
  hipGetSymbolAddress((void **)&address, HIP_SYMBOL(table));
  hipGetSymbolSize(&size, HIP_SYMBOL(table));
  scale<<<1, 4>>>(address);
  hipMemcpyFromSymbol(got, HIP_SYMBOL(table), 8, 8);
  printf("%d %d of %zu bytes\n", got[0], got[1], size); // CHECK: 9 12 of 16 bytes
  say("overrun", hipMemcpyFromSymbol(got, HIP_SYMBOL(table), 12, 8));
  // CHECK: overrun: hipErrorInvalidValue
  say("host variable", hipMemcpyToSymbol(&three, got, 4));
  // CHECK: warning: the program uses a device variable that no fat binary has registered
  // CHECK: host variable: hipErrorInvalidSymbol
  say("last", hipGetLastError());    // CHECK: last: hipErrorInvalidSymbol
  say("cleared", hipGetLastError()); // CHECK: cleared: hipSuccess

  managed += 2;
  bump<<<1, 1>>>(100);
  hipDeviceSynchronize();
  printf("managed: %d\n", managed); // CHECK: managed: 154
}

void memory() {
  static int registered[2] = {5, 6};
  int *pinned, *shared, *pitched, rows[2][2] = {{1, 2}, {3, 4}};
  size_t pitch;
  hipHostMalloc(&pinned, 4), hipMallocManaged(&shared, 4);
  hipHostRegister(registered, sizeof registered, 0);
  *pinned = 7, *shared = 8;
  for (int *values : {registered, pinned, shared})
    scale<<<1, 1>>>(values);
  hipDeviceSynchronize();
  printf("%d %d %d\n", *registered, *pinned, *shared); // CHECK: 15 21 24

  hipMallocPitch((void **)&pitched, &pitch, 8, 2);
  hipMemcpy2D(pitched, pitch, rows, 8, 8, 2, hipMemcpyHostToDevice);
  hipMemset2D(pitched, pitch, 0, 4, 2);
  hipMemcpy2D(rows, 8, pitched, pitch, 8, 2, hipMemcpyDeviceToHost);
  printf("%d %d %d %d\n", rows[0][0], rows[0][1], rows[1][0], rows[1][1]); // CHECK: 0 2 0 4

  hipPointerAttribute_t attributes;
  hipPointerGetAttributes(&attributes, shared);
  printf("is managed: %d\n", attributes.isManaged); // CHECK: is managed: 1
  say("too long", hipMemset(shared, 0, 5));         // CHECK: too long: hipErrorInvalidValue
  say("free", hipFree(shared));                     // CHECK: free: hipSuccess
  say("again", hipFree(shared));                    // CHECK: again: hipErrorInvalidValue
  say("huge", hipMalloc(&shared, size_t(1) << 60)); // CHECK: huge: hipErrorOutOfMemory
}

void streams() {
  hipStream_t stream;
  hipEvent_t start, stop;
  float milliseconds = -1;
  hipStreamCreateWithFlags(&stream, hipStreamNonBlocking);
  hipEventCreate(&start), hipEventCreate(&stop);
  hipEventRecord(start, stream);
  say("unrecorded", hipEventElapsedTime(&milliseconds, start, stop));
  // CHECK: unrecorded: hipErrorInvalidHandle
  bump<<<1, 1, 0, stream>>>(1000);
  auto callback = [](hipStream_t, hipError_t, void *) { printf("callback: %d\n", managed); };
  hipStreamAddCallback(stream, callback, nullptr, 0); // CHECK: callback: 1166
  hipEventRecord(stop, stream), hipEventSynchronize(stop);
  hipEventElapsedTime(&milliseconds, start, stop);
  printf("time passed: %d\n", milliseconds > 0); // CHECK: time passed: 1
  say("destroy", hipStreamDestroy(stream));      // CHECK: destroy: hipSuccess
}

int main() {
  symbols(), memory(), streams();
  hipDeviceProp_t device;
  hipGetDeviceProperties(&device, 0);
  printf("%s, %d lanes\n", device.gcnArchName, device.warpSize);
  // CHECK: gfx90a:sramecc+:xnack-, 64 lanes
  say("second device", hipSetDevice(1)); // CHECK: second device: hipErrorInvalidDevice
}
