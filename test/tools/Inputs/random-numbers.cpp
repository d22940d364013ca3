// Prints eight numbers from rocRAND.
#include <cstdio>

extern "C" {
int hipMallocManaged(unsigned **address, size_t bytes, unsigned flags);
int hipDeviceSynchronize();
int rocrand_create_generator(void **generator, int kind);
int rocrand_generate(void *generator, unsigned *numbers, size_t count);
}

int main() {
  constexpr int philox = 404, count = 8;
  void *generator = nullptr;
  unsigned *numbers = nullptr;
  if (hipMallocManaged(&numbers, count * sizeof *numbers, 1) ||
      rocrand_create_generator(&generator, philox) || rocrand_generate(generator, numbers, count) ||
      hipDeviceSynchronize())
    return 1;
  for (int i = 0; i < count; ++i)
    printf("%u\n", numbers[i]);
}
