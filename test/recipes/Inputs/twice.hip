// The project's library, in HIP.
#include "mini-hip.h"

__global__ void doubling(int *value) { *value *= 2; }

extern "C" int twice(int value) {
  int *onDevice = nullptr;
  hipMalloc(&onDevice, sizeof value);
  hipMemcpy(onDevice, &value, sizeof value);
  doubling<<<1, 1>>>(onDevice);
  hipMemcpy(&value, onDevice, sizeof value);
  return value;
}
