// The part of omp.h that the tests use. Debian can install only one release's omp.h at a time.
#pragma once

#include <stdio.h>

extern "C" void *llvm_omp_target_alloc_host(size_t size, int device);

#if __has_include(<omp.h>)
#include <omp.h>
#else
extern "C" {
int omp_get_level();
int omp_get_max_threads();
int omp_get_num_threads();
int omp_get_thread_num();
int omp_in_parallel();
void omp_set_num_threads(int);
int omp_is_initial_device();
}

// Clang looks all of these up by name as soon as one is used.
enum omp_allocator_handle_t : unsigned long {
  omp_null_allocator,
  omp_default_mem_alloc,
  omp_large_cap_mem_alloc,
  omp_const_mem_alloc,
  omp_high_bw_mem_alloc,
  omp_low_lat_mem_alloc,
  omp_cgroup_mem_alloc,
  omp_pteam_mem_alloc,
  omp_thread_mem_alloc
};
#endif
