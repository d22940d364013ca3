// Defines the kernel NAME, and the function run_NAME, which prints "NAME ran".
#include "mini-hip.h"

#define JOIN(a, b) a##b
#define RUN(name) JOIN(run_, name)
#define QUOTE(name) #name
#define TEXT(name) QUOTE(name)

extern "C" __global__ void NAME(int *done) { *done = 1; }

extern "C" void RUN(NAME)() {
  int *flag, done = 0;
  hipMalloc(&flag, sizeof(int));
  NAME<<<1, 1>>>(flag);
  hipMemcpy(&done, flag, sizeof(int));
  printf("%s %s\n", TEXT(NAME), done ? "ran" : "failed");
}
