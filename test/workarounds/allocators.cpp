// RUN: %{setup} && %{omp} -O2 -I%S/../execution/Inputs %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

#include "mini-omp.h"

static int keepsOwnValue() {
  int own[2], aligned;
#pragma omp allocate(own) allocator(omp_pteam_mem_alloc)
#pragma omp allocate(aligned) allocator(omp_default_mem_alloc) align(256)
  int *volatile hidden = own, *volatile place = &aligned;
  *hidden = *place = omp_get_thread_num();
#pragma omp barrier
  return *hidden == omp_get_thread_num() && *place == *hidden &&
         reinterpret_cast<unsigned long>(place) % 256 == 0;
}

int main() {
  int mine = 0, step = 3, right = 0;
#pragma omp target map(right) uses_allocators(omp_const_mem_alloc, omp_large_cap_mem_alloc)        \
    allocate(omp_const_mem_alloc : step) firstprivate(step)
#pragma omp parallel num_threads(8) private(mine) allocate(omp_large_cap_mem_alloc : mine)         \
    reduction(+ : right)
  {
    mine = omp_get_thread_num();
#pragma omp barrier
    right += (mine == omp_get_thread_num()) * step + keepsOwnValue() * 100;
  }
  printf("%d\n", right); // CHECK: 824

  // One for each team is right here.
#pragma omp target teams num_teams(2) reduction(+ : right)
  {
    int tile[4];
#pragma omp allocate(tile) allocator(omp_pteam_mem_alloc)
#pragma omp parallel for
    for (int i = 0; i < 4; ++i)
      tile[i] = i;
    right += tile[3];
  }
  printf("%d\n", right); // CHECK-NEXT: 830
}
