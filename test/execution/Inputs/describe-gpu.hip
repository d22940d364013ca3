// Names the GPU and the HIP runtime's version, for the summary of scripts/test-gpu.py.
#include "mini-hip.h"

extern "C" hipError_t hipDeviceGetName(char *name, int size, int device);
extern "C" hipError_t hipRuntimeGetVersion(int *version);

int main() {
  char name[256] = {};
  int version = 0;
  hipError_t status = hipDeviceGetName(name, sizeof name - 1, 0);
  if (status != hipSuccess || hipRuntimeGetVersion(&version) != hipSuccess) {
    printf("no device (error %d)\n", status);
    return 1;
  }
  printf("%d.%d.%d on %s\n", version / 10000000, version / 100000 % 100, version % 100000, name);
}
