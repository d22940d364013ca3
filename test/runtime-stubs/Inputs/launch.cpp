// usage: launch IMAGE [THREADS [BLOCKS]]
//
// Runs the kernel `test` of a code object or bundle, and prints each register that it shows: one
// value if all lanes agree, otherwise every lane's.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <hip/hip_runtime_api.h>

constexpr unsigned lanes = 64, rows = 256, untouched = 0x77777777;

static void require(hipError_t status) {
  if (status == hipSuccess)
    return;
  std::puts(hipGetErrorName(status));
  std::exit(1);
}

int main(int count, char **arguments) {
  hipModule_t module;
  hipFunction_t kernel;
  unsigned (*shown)[lanes];
  require(hipModuleLoad(&module, arguments[1]));
  require(hipModuleGetFunction(&kernel, module, "test"));
  require(hipMallocManaged(&shown, rows * sizeof *shown));
  require(hipMemsetD32(shown, untouched, rows * lanes));

  void *parameters[] = {&shown};
  unsigned threads = count > 2 ? std::strtoul(arguments[2], nullptr, 10) : lanes;
  unsigned blocks = count > 3 ? std::strtoul(arguments[3], nullptr, 10) : 1;
  require(hipModuleLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, {}, parameters, {}));

  for (unsigned row = 0; row < rows && shown[row][0] != untouched; ++row) {
    bool uniform = std::count(shown[row], shown[row] + lanes, shown[row][0]) == lanes;
    std::printf("=");
    for (unsigned lane = 0; lane < (uniform ? 1 : lanes); ++lane)
      std::printf(" %x", shown[row][lane]);
    std::puts("");
  }
  std::puts("done");
}
