// Lets one source be an OpenMP program, a HIP program, or a host program that prints the same.
//
// Device code stands between BEGIN_DEVICE and END_DEVICE, and marks its functions and variables
// DEVICE. KERNEL(name) starts the body of a kernel, which runs as one workgroup of two waves: each
// `lane` returns a number, and `name()` on the host gives their sum. TILE declares an array of
// words in LDS, and SHARED(name, declaration) any other variable there.
#pragma once

enum : unsigned { lanes = 128 };

#define NOINLINE __attribute__((noinline))
#define PRAGMA(text) _Pragma(#text)

// The bytes of dynamic LDS that each HIP kernel is launched with.
#ifndef DYNAMIC_LDS
#define DYNAMIC_LDS 0
#endif

#if defined(__HIP__)

#include "mini-hip.h"

// A program whose dynamic stack outgrows HIP's default of 1 KiB defines STACK_BYTES.
inline void askForStack() {
#ifdef STACK_BYTES
  if (hipDeviceSetLimit)
    hipDeviceSetLimit(hipLimitStackSize, STACK_BYTES);
#endif
}

#define BEGIN_DEVICE
#define END_DEVICE
#define DEVICE __device__
#define TILE(name, size) __shared__ unsigned name[size]
#define SHARED(name, declaration) __shared__ declaration
#define BARRIER() __syncthreads()
#define LAUNCHER(name)                                                                             \
  __global__ void name##Kernel(unsigned *sum) { atomicAdd(sum, name##Body(threadIdx.x)); }         \
  unsigned name() {                                                                                \
    unsigned sum = 0, *onDevice;                                                                   \
    askForStack();                                                                                 \
    hipMalloc(&onDevice, sizeof sum), hipMemset(onDevice, 0, sizeof sum);                          \
    name##Kernel<<<1, lanes, DYNAMIC_LDS>>>(onDevice);                                             \
    hipMemcpy(&sum, onDevice, sizeof sum), hipFree(onDevice);                                      \
    return sum;                                                                                    \
  }
#define WRITE_FROM_HOST(variable, value)                                                           \
  {                                                                                                \
    decltype(variable) written = value;                                                            \
    hipMemcpyToSymbol(&variable, &written, sizeof written);                                        \
  }
#define READ_FROM_HOST(variable, copy) hipMemcpyFromSymbol(&copy, &variable, sizeof copy)

#elif defined(_OPENMP)

#include "mini-omp.h"

#define BEGIN_DEVICE PRAGMA(omp begin declare target)
#define END_DEVICE PRAGMA(omp end declare target)
#define DEVICE
#define TILE(name, size)                                                                           \
  [[clang::loader_uninitialized]] static unsigned name[size];                                      \
  PRAGMA(omp allocate(name) allocator(omp_pteam_mem_alloc))
#define SHARED(name, declaration)                                                                  \
  [[clang::loader_uninitialized]] static declaration;                                              \
  PRAGMA(omp allocate(name) allocator(omp_pteam_mem_alloc))
#define BARRIER() PRAGMA(omp barrier)
#define LAUNCHER(name)                                                                             \
  unsigned name() {                                                                                \
    unsigned sum = 0;                                                                              \
    PRAGMA(omp target parallel num_threads(lanes) map(sum))                                        \
    __atomic_fetch_add(&sum, name##Body(omp_get_thread_num()), __ATOMIC_RELAXED);                  \
    return sum;                                                                                    \
  }
#define WRITE_FROM_HOST(variable, value)                                                           \
  {                                                                                                \
    variable = value;                                                                              \
    PRAGMA(omp target update to(variable))                                                         \
  }
#define READ_FROM_HOST(variable, copy)                                                             \
  {                                                                                                \
    PRAGMA(omp target update from(variable))                                                       \
    __builtin_memcpy(&copy, &variable, sizeof copy);                                               \
  }

#else

#include <pthread.h>
#include <stdio.h>

inline pthread_barrier_t workgroup;

inline unsigned runOnThreads(unsigned (*body)(unsigned)) {
  struct Lane {
    pthread_t thread;
    unsigned (*body)(unsigned), value;
  } all[lanes];
  auto run = [](void *argument) -> void * {
    Lane &lane = *static_cast<Lane *>(argument);
    lane.value = lane.body(lane.value);
    return nullptr;
  };
  pthread_barrier_init(&workgroup, nullptr, lanes);
  for (unsigned i = 0; i < lanes; ++i) {
    all[i].body = body, all[i].value = i;
    pthread_create(&all[i].thread, nullptr, run, &all[i]);
  }
  unsigned sum = 0;
  for (Lane &lane : all)
    pthread_join(lane.thread, nullptr), sum += lane.value;
  pthread_barrier_destroy(&workgroup);
  return sum;
}

#define BEGIN_DEVICE
#define END_DEVICE
#define DEVICE
#define TILE(name, size) static unsigned name[size]
#define SHARED(name, declaration) static declaration
#define BARRIER() pthread_barrier_wait(&workgroup)
#define LAUNCHER(name)                                                                             \
  unsigned name() { return runOnThreads(name##Body); }
#define WRITE_FROM_HOST(variable, value) variable = value
#define READ_FROM_HOST(variable, copy) __builtin_memcpy(&copy, &variable, sizeof copy)

#endif

#define KERNEL(name)                                                                               \
  static DEVICE unsigned name##Body(unsigned lane);                                                \
  LAUNCHER(name)                                                                                   \
  static DEVICE unsigned name##Body([[maybe_unused]] unsigned lane)

/// Launches a kernel, of this file or another, and prints its sum.
#define RUN(name)                                                                                  \
  do {                                                                                             \
    extern unsigned name();                                                                        \
    printf(#name " %u\n", name());                                                                 \
  } while (false)

BEGIN_DEVICE

template <class T> DEVICE inline T addAtomically(T &to, T value) {
  return __atomic_fetch_add(&to, value, __ATOMIC_RELAXED);
}

/// Hides a value from the optimiser.
template <class T> DEVICE inline T opaque(T value) {
  volatile T copy = value;
  return copy;
}

/// Gives each lane the value of the lane at the other end of the workgroup.
DEVICE inline unsigned mirror(unsigned *tile, unsigned lane, unsigned value) {
  tile[lane] = value;
  BARRIER();
  value = tile[lanes - 1 - lane];
  BARRIER();
  return value;
}

/// Keeps `Count` values in registers at once, in straight-line code that grows with `Rounds`.
template <unsigned Count, unsigned Rounds = 2>
DEVICE inline __attribute__((always_inline)) unsigned pressRegisters(unsigned x) {
  unsigned values[Count];
#pragma unroll
  for (unsigned i = 0; i < Count; ++i)
    values[i] = x = x * 69069 + (x >> 7) + i;
#pragma unroll
  for (unsigned i = Count * Rounds; i-- > 0;)
    x = values[i % Count] = (values[i % Count] ^ x >> 3) + x * 5;
  return x;
}

/// Needs `Words` words of stack.
template <unsigned Words>
DEVICE inline __attribute__((always_inline)) unsigned pressStack(unsigned x) {
  volatile unsigned words[Words];
  for (unsigned i = 0; i < Words; ++i)
    words[i] = x + 3 * i;
  return words[x % Words] ^ words[Words - 1];
}

END_DEVICE
