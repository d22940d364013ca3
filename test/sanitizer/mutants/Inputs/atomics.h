// Programs whose atomics order nothing.
#pragma once
#include "barriers.h"

PROGRAM(histogram, 16 * groups,
        inputCount(i / 16 * threads, (i / 16 + 1) * threads,
                   [=](int value) { return value % 16 == i % 16; })) {
  __shared__ int bins[16];
  if (self() < 16)
    bins[self()] = 0;
  __syncthreads();
  atomicAdd(&bins[in[item()] % 16], 1);
  __syncthreads();
  if (self() < 16)
    out[group() * 16 + self()] = bins[self()];
}

PROGRAM(compaction, groups, sumOf(threads, [=](int k) {
          return input(i * threads + k) % 2 * input(i * threads + k);
        })) {
  __shared__ int kept[threads], count;
  if (self() == 0)
    count = 0;
  __syncthreads();
  if (int value = in[item()]; value % 2)
    kept[atomicAdd(&count, 1)] = value;
  __syncthreads();
  int sum = groupSum(self() < count ? kept[self()] : 0);
  if (self() == 0)
    out[group()] = sum;
}

PROGRAM(workQueue, 16 * 64, input(i) + i / 64) {
  __shared__ int job;
  while (true) {
    if (self() == 0)
      job = InDevice::add(zeros, 1);
    __syncthreads();
    int mine = job;
    __syncthreads();
    if (mine >= 16)
      break;
    if (self() < 64)
      out[mine * 64 + self()] = in[mine * 64 + self()] + mine;
  }
}

// The loop starts with a plain load, as in NVIDIA's programming guide.
INLINE void addFloat(int *to, float value) {
  for (int old = *to, assumed = ~old; old != assumed;) {
    assumed = old;
    int sum = __builtin_bit_cast(int, __builtin_bit_cast(float, assumed) + value);
    old = InDevice::compareAndSwap(to, assumed, sum);
  }
}

PROGRAM(floatSumInLds, groups, sumOf(8, [=](int k) { return input(i * threads + 32 * k); })) {
  __shared__ int sum;
  if (self() == 0)
    sum = 0;
  __syncthreads();
  if (self() % 32 == 0)
    addFloat(&sum, in[item()]);
  __syncthreads();
  if (self() == 0)
    out[group()] = int(__builtin_bit_cast(float, sum));
}

/// Whether this work-item is the last of `count` to have come here.
INLINE bool isLast(int *counter, int count) {
  return InDevice::add<acquireRelease>(counter, 1) == count - 1;
}

PROGRAM(floatSumInGlobalMemory, 1, sumOf(16, [](int k) { return input(64 * k); })) {
  if (self() % 64)
    return;
  addFloat(zeros + 64, in[item()]);
  if (isLast(zeros, 16))
    *out = int(__builtin_bit_cast(float, zeros[64]));
}

// The compiler makes a loop over the whole word.
PROGRAM(byteAtomics, 4 * groups, 2) {
  __shared__ unsigned char counts[4];
  if (self() < 4)
    counts[self()] = 0;
  __syncthreads();
  if (self() % 32 == 0)
    InGroup::add<relaxed, unsigned char>(&counts[self() / 32 % 4], 1);
  __syncthreads();
  if (self() < 4)
    out[group() * 4 + self()] = counts[self()];
}

PROGRAM(hashTable, total, 1) {
  __shared__ int table[2 * threads];
  table[self()] = table[threads + self()] = -1;
  __syncthreads();
  int key = in[item()], slot = key * 5;
  for (;; ++slot)
    if (int old = InGroup::compareAndSwap(&table[slot % 512], -1, key); old == -1 || old == key)
      break;
  __syncthreads();
  out[item()] = table[slot % 512] == key;
}

PROGRAM(wideMaximum, groups, 255) {
  __shared__ unsigned long long best;
  if (self() == 0)
    best = 0;
  __syncthreads();
  __scoped_atomic_fetch_max(&best, (self() + 0ull) << 32 | in[item()], __ATOMIC_RELAXED,
                            __MEMORY_SCOPE_WRKGRP);
  __syncthreads();
  if (self() == 0)
    out[group()] = best >> 32;
}
