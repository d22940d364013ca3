// Programs that order their accesses with barriers alone.
#pragma once
#include "program.h"

template <class Term> int sumOf(int count, Term term) {
  int sum = 0;
  for (int k = 0; k < count; ++k)
    sum += term(k);
  return sum;
}

INLINE int groupSum(int value) {
  __shared__ int sums[threads];
  sums[self()] = value;
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (self() < step)
      sums[self()] += sums[self() + step];
    __syncthreads();
  }
  return sums[0];
}

PROGRAM(transpose, total, input(i % 32 * 32 + i / 32)) {
  __shared__ int tile[16][17];
  int x = self() % 16, y = self() / 16, left = group() % 2 * 16, top = group() / 2 * 16;
  tile[y][x] = in[(top + y) * 32 + left + x];
  __syncthreads();
  out[(left + y) * 32 + top + x] = tile[x][y];
}

PROGRAM(matrixProduct, total,
        sumOf(32, [=](int k) { return input(i / 32 * 32 + k) * input(k * 32 + i % 32); })) {
  __shared__ float a[16][16], b[16][16];
  int x = self() % 16, y = self() / 16, column = group() % 2 * 16 + x, row = group() / 2 * 16 + y;
  float sum = 0;
#pragma nounroll
  for (int start = 0; start < 32; start += 16) {
    a[y][x] = in[row * 32 + start + x];
    b[y][x] = in[(start + y) * 32 + column];
    __syncthreads();
#pragma unroll 2
    for (int k = 0; k < 16; ++k)
      sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  out[row * 32 + column] = int(sum);
}

PROGRAM(treeReduction, total, inputSum(i / threads * threads, (i / threads + 1) * threads)) {
  out[item()] = groupSum(in[item()]);
}

PROGRAM(shuffleReduction, groups, inputSum(i *threads, (i + 1) * threads)) {
  __shared__ int sums[32];
  auto waveSum = [](int value) {
#pragma nounroll
    for (int step = 16; step > 0; step /= 2)
      value += shuffle(value, lane() ^ step);
    return value;
  };
  int sum = waveSum(in[item()]);
  if (lane() % 32 == 0)
    sums[self() / 32] = sum;
  __syncthreads();
  sum = waveSum(self() < threads / 32 ? sums[self()] : 0);
  if (self() == 0)
    out[group()] = sum;
}

PROGRAM(inPlaceScan, total, inputSum(i / threads * threads, i + 1)) {
  __shared__ int sums[threads];
  sums[self()] = in[item()];
  for (int step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    int left = self() >= step ? sums[self() - step] : 0;
    __syncthreads();
    sums[self()] += left;
  }
  out[item()] = sums[self()];
}

PROGRAM(sweepScan, total, inputSum(i / threads * threads, i + 1)) {
  __shared__ int sums[threads];
  sums[self()] = in[item()];
  for (int step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    if (int at = (self() + 1) * 2 * step - 1; at < threads)
      sums[at] += sums[at - step];
  }
  for (int step = blockDim.x / 4; step > 0; step /= 2) {
    __syncthreads();
    if (int at = (self() + 1) * 2 * step - 1; at + step < threads)
      sums[at + step] += sums[at];
  }
  __syncthreads();
  out[item()] = sums[self()];
}

PROGRAM(doubleBuffer, threads,
        sumOf(groups, [=](int k) { return input((k + 1) * threads - 1 - i); })) {
  __shared__ int tiles[2][threads];
  int sum = 0;
  tiles[0][self()] = in[self()];
#pragma nounroll
  for (int k = 0; k < groups; ++k) {
    __syncthreads();
    if (k + 1 < groups)
      tiles[(k + 1) % 2][self()] = in[(k + 1) * threads + self()];
    sum += tiles[k % 2][threads - 1 - self()];
  }
  out[item()] = sum;
}

// The keys are a permutation.
PROGRAM(bitonicSort, total, i % threads) {
  __shared__ int keys[threads];
  keys[self()] = (self() * 37 + in[group()]) % threads;
  for (int size = 2; size <= blockDim.x; size *= 2)
    for (int step = size / 2; step > 0; step /= 2) {
      __syncthreads();
      if (int other = self() ^ step; other > self()) {
        int a = keys[self()], b = keys[other];
        if ((a > b) == !(self() & size)) {
          keys[self()] = b;
          keys[other] = a;
        }
      }
    }
  out[item()] = keys[self()];
}

PROGRAM(haloStencil, total,
        input((i + total - 1) % total) - 2 * input(i) + input((i + 1) % total)) {
  __shared__ int tile[threads + 2];
  tile[self() + 1] = in[item()];
  if (self() == 0)
    tile[0] = in[(item() + total - 1) % total];
  if (self() == threads - 1)
    tile[threads + 1] = in[(item() + 1) % total];
  __syncthreads();
  out[item()] = tile[self()] - 2 * tile[self() + 1] + tile[self() + 2];
}

PROGRAM(stencilInGlobalMemory, total,
        sumOf(4, [=](int k) { return input(i / threads * threads + (i + 65 * k) % threads); })) {
  int *row = out + group() * threads;
  row[self()] = in[item()];
#pragma nounroll
  for (int step = 65; step <= 130; step *= 2) {
    __syncthreads();
    int sum = row[self()] + row[(self() + step) % threads];
    __syncthreads();
    row[self()] = sum;
  }
}

PROGRAM(broadcast, total, input(i) - input(i / threads)) {
  __shared__ int pivot;
  if (self() == 0)
    pivot = in[group()];
  __syncthreads();
  out[item()] = in[item()] - pivot;
}

PROGRAM(reverseBytes, total, input(i ^ 255)) {
  __shared__ unsigned char bytes[threads];
  // Different waves write the bytes of one word.
  auto place = [](int i) { return i % 64 * 4 + i / 64; };
  bytes[place(self())] = in[item()];
  __syncthreads();
  out[item()] = bytes[place(self() ^ 255)];
}

// Two workgroups write the halves of one word.
PROGRAM(interleavedHalves, total / 2, input(i) | input(i + total / 2) << 16) {
  reinterpret_cast<short *>(out)[item() % (total / 2) * 2 + item() / (total / 2)] = in[item()];
}

PROGRAM(wideCopies, total, input(i ^ 255) * 10) {
  using Four = int __attribute__((ext_vector_type(4)));
  __shared__ Four tile[threads];
  tile[self()] = Four{1, 2, 3, 4} * in[item()];
  __syncthreads();
  Four four = tile[self() ^ 255];
  out[item()] = four.x + four.y + four.z + four.w;
}

PROGRAM(earlyExit, 100, input(99 - i)) {
  __shared__ int tile[threads];
  if (group() > 0)
    return;
  tile[self()] = in[self()];
  __syncthreads();
  if (self() < 100)
    out[self()] = tile[99 - self()];
}

// Many work-items raise one flag with plain stores, as in a breadth-first search.
PROGRAM(untilUnchanged, total, 3) {
  __shared__ int changed;
  int value = self() / 64 % 3, rounds = 0;
  for (bool goesOn = true; goesOn; ++rounds) {
    if (self() == 0)
      changed = 0;
    __syncthreads();
    if (value-- > 0)
      changed = 1;
    __syncthreads();
    goesOn = changed;
    __syncthreads();
  }
  out[item()] = rounds;
}

static __device__ __noinline__ int swapThrough(int *buffer, int value) {
  buffer[self()] = value;
  __syncthreads();
  value = buffer[self() ^ 128];
  __syncthreads();
  return value + 1;
}

PROGRAM(callsWithFlatPointers, total, input(i ^ 128) + 3) {
  __shared__ int tile[threads];
  int value = swapThrough(tile, swapThrough(tile, in[item()]));
  out[item()] = swapThrough(zeros + group() * threads, value);
}
