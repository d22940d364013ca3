// What the right programs share. Each is one kernel, and a formula for its results.
#pragma once
#include "mini-hip.h"

constexpr int groups = 4, threads = 256, total = groups * threads;

constexpr int input(int i) { return (i * 2654435761u + 12345) >> 13 & 255; }

constexpr int inputSum(int begin, int end) {
  return begin < end ? input(begin) + inputSum(begin + 1, end) : 0;
}

template <class Predicate> int inputCount(int begin, int end, Predicate holds) {
  int count = 0;
  for (int i = begin; i < end; ++i)
    count += holds(input(i));
  return count;
}

struct Program {
  using Kernel = void(const int *, int *, int *);
  using Answer = int(int);

  Program(const char *name, Kernel *kernel, int results, Answer *answer)
      : name(name), kernel(kernel), results(results), answer(answer), next(first) {
    first = this;
  }

  const char *name;
  Kernel *kernel;
  int results;
  Answer *answer;
  const Program *next;
  static inline const Program *first = nullptr;
};

// The kernel must set `out[i]` to the formula. `in` holds the inputs and `zeros` zeros. Nothing
// has written `out`, whose second half is free for the kernel's use.
#define PROGRAM(name, results, ...)                                                                \
  extern "C" __global__ void name(const int *in, int *out, int *zeros);                            \
  Program name##Program(#name, name, results, [](int i) -> int { return __VA_ARGS__; });           \
  extern "C" __global__ void name(const int *in, int *out, int *zeros)

#define INLINE static __device__ inline __attribute__((always_inline))

INLINE int self() { return threadIdx.x; }
INLINE int group() { return blockIdx.x; }
INLINE int item() { return group() * threads + self(); }
INLINE int lane() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }
/// Radeon cannot reach into the other half of a wave of 64.
INLINE int shuffle(int value, int from) { return __builtin_amdgcn_ds_bpermute(4 * from, value); }
INLINE void threadFence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }

enum Order { relaxed, acquire, release, acquireRelease };

// The order comes from fences, as clang 19's ordered atomics cover only their own address space.
template <int scope> struct Atomics {
  static constexpr bool isForDevice = scope == __MEMORY_SCOPE_DEVICE;

  template <int order> INLINE void releaseIfAsked() {
    if constexpr (order & release)
      isForDevice ? __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent")
                  : __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  }
  template <int order, class T> INLINE T acquired(T value) {
    if constexpr (order & acquire)
      isForDevice ? __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent")
                  : __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    return value;
  }

  template <int order, class T> INLINE T load(T *from) {
    return acquired<order>(__scoped_atomic_load_n(from, __ATOMIC_RELAXED, scope));
  }
  template <int order, class T> INLINE void store(T *to, T value) {
    releaseIfAsked<order>();
    __scoped_atomic_store_n(to, value, __ATOMIC_RELAXED, scope);
  }
  template <int order = relaxed, class T> INLINE T add(T *to, T value) {
    releaseIfAsked<order>();
    return acquired<order>(__scoped_atomic_fetch_add(to, value, __ATOMIC_RELAXED, scope));
  }
  template <class T> INLINE T exchange(T *to, T value) {
    return __scoped_atomic_exchange_n(to, value, __ATOMIC_RELAXED, scope);
  }
  template <int order = relaxed, class T> INLINE T compareAndSwap(T *to, T expected, T value) {
    releaseIfAsked<order>();
    __scoped_atomic_compare_exchange_n(to, &expected, value, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED, scope);
    return acquired<order>(expected);
  }
};
using InGroup = Atomics<__MEMORY_SCOPE_WRKGRP>;
using InDevice = Atomics<__MEMORY_SCOPE_DEVICE>;
