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
int omp_in_final();
int omp_get_ancestor_thread_num(int);
int omp_get_team_size(int);

enum omp_sched_t { omp_sched_static = 1 };
void omp_set_schedule(omp_sched_t, int);

enum omp_event_handle_t : unsigned long {};
void omp_fulfill_event(omp_event_handle_t);

using omp_lock_t = void *;
using omp_nest_lock_t = void *;
void omp_set_lock(omp_lock_t *);
int omp_test_lock(omp_lock_t *);
void omp_unset_lock(omp_lock_t *);
void omp_set_nest_lock(omp_nest_lock_t *);
void omp_unset_nest_lock(omp_nest_lock_t *);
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

enum omp_memspace_handle_t : unsigned long { omp_default_mem_space };
enum omp_alloctrait_key_t { omp_atk_alignment = 2 };
struct omp_alloctrait_t {
  omp_alloctrait_key_t key;
  unsigned long value;
};
extern "C" omp_allocator_handle_t omp_init_allocator(omp_memspace_handle_t, int,
                                                     omp_alloctrait_t *);
#endif
