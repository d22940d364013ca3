// DEFINE: %{compile} = %{omp} -O2 -I%S/../execution/Inputs %{with-config} %s
// RUN: %{setup} && %{compile} -o program && %{run} ./program | FileCheck %s --match-full-lines
// RUN: not %{compile} -c -DREFUSED 2>&1 | FileCheck %s --check-prefix=REFUSED

#include "mini-omp.h"

int main([[maybe_unused]] int count, char **) {
#ifdef REFUSED
  const unsigned long bytes = 256UL * count;
#else
  const unsigned long bytes = 256;
#endif
  unsigned long offsets = 0;
#pragma omp target map(offsets)
  {
    omp_alloctrait_t traits[] = {{omp_atk_alignment, bytes}};
    omp_allocator_handle_t aligned = omp_init_allocator(omp_default_mem_space, 1, traits);
    // REFUSED: allocator-traits.cpp:[[@LINE+1]]:5: error: {{.*}} [allocator-traits]
    int first, second;
#pragma omp allocate(first, second) allocator(aligned)
    int *volatile places[] = {&first, &second};
    for (int *place : places)
      offsets += reinterpret_cast<unsigned long>(place) % bytes;
  }
  printf("%lu\n", offsets); // CHECK: 0
}
