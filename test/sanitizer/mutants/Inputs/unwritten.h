// Programs that read unwritten memory, and take no notice of what they get.
#pragma once
#include "barriers.h"

PROGRAM(paddedStructs, total, input(i ^ 255) % 2 ? input(i ^ 255) : -1) {
  struct Padded {
    char isOdd;
    long long value;
    short tail;
  };
  __shared__ Padded tile[threads];
  Padded own;
  own.isOdd = in[item()] % 2;
  own.value = in[item()];
  own.tail = -1;
  tile[self()] = own;
  __syncthreads();
  Padded other = tile[self() ^ 255];
  out[item()] = other.isOdd ? other.value : other.tail;
}

PROGRAM(optionalValues, total, input(i ^ 255) > 200 ? input(input(i ^ 255)) : 0) {
  struct Optional {
    bool hasValue;
    int value;
  };
  __shared__ Optional tile[threads];
  tile[self()].hasValue = in[item()] > 100;
  if (tile[self()].hasValue)
    tile[self()].value = in[item()];
  __syncthreads();
  Optional other = tile[self() ^ 255];
  out[item()] = other.hasValue && other.value > 200 ? in[other.value] : 0;
}

PROGRAM(partlyFilledTile, total,
        i % threads < 200 ? input(input(i / threads * threads + 199 - i % threads)) : input(0)) {
  __shared__ int tile[threads];
  if (self() < 200)
    tile[199 - self()] = in[item()];
  __syncthreads();
  int mask = -(self() < 200);
  out[item()] = in[tile[self()] & mask];
}

PROGRAM(bitFields, total, input(input(i ^ 255) % 8)) {
  struct Fields {
    unsigned low : 5, middle : 3, high : 24;
  };
  __shared__ Fields tile[threads];
  tile[self()].middle = in[item()] % 8;
  __syncthreads();
  out[item()] = in[tile[self() ^ 255].middle];
}

PROGRAM(privateArray, total, input(i) % 20 + i) {
  int stack[40], depth = 0;
  for (int k = 0; k <= in[item()] % 20; ++k)
    stack[depth++] = item() + k;
  out[item()] = stack[depth - 1];
}

// Idle lanes hand their garbage to others, which drop it.
PROGRAM(partlyFilledWave, groups, input(inputSum(20 * i, 20 * i + 20) % total)) {
  __shared__ int tile[threads];
  if (self() >= threads - 20)
    tile[threads - 1 - self()] = in[20 * group() + threads - 1 - self()];
  __syncthreads();
  int sum = tile[self()];
#pragma nounroll
  for (int step = 16; step > 0; step /= 2)
    if (int other = shuffle(sum, lane() + step); self() + step < 20)
      sum += other;
  if (self() == 0)
    out[group()] = in[sum % total];
}
