// Prints which definition of value() the host and the device use. With DEVICE_ONLY, the host uses
// none.
#include "mini-hip.h"

__host__ __device__ int value();

extern "C" __global__ void get_value(int *result) { *result = value(); }

int main() {
  int *result, device = 0;
  hipMalloc(&result, sizeof(int));
  get_value<<<1, 1>>>(result);
  hipMemcpy(&device, result, sizeof(int));
#ifndef DEVICE_ONLY
  printf("host %d ", value());
#endif
  printf("device %d\n", device);
}
