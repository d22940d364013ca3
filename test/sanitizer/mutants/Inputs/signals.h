// Programs that pass data on with fences, flags and locks.
#pragma once
#include "atomics.h"

PROGRAM(lastGroupReduces, 1, inputSum(0, total)) {
  __shared__ bool isLastGroup;
  int sum = groupSum(in[item()]), *sums = out + total;
  if (self() == 0) {
    sums[group()] = sum;
    isLastGroup = isLast(zeros, groups);
  }
  __syncthreads();
  if (isLastGroup && self() == threads - 1)
    *out = sums[0] + sums[1] + sums[2] + sums[3];
}

PROGRAM(lookBack, groups, inputSum(0, (i + 1) * threads)) {
  enum { Nothing, Own, Inclusive };
  int sum = groupSum(in[item()]), *own = out + total;
  if (self() != 0)
    return;
  own[group()] = sum;
  InDevice::store<release, int>(&zeros[group()], Own);
  for (int earlier = group() - 1; earlier >= 0;) {
    int state = InDevice::load<acquire>(&zeros[earlier]);
    if (state == Inclusive) {
      sum += out[earlier];
      break;
    }
    if (state == Own)
      sum += own[earlier--];
  }
  out[group()] = sum;
  InDevice::store<release, int>(&zeros[group()], Inclusive);
}

// The state and the value share a word, so no fence is needed.
PROGRAM(packedLookBack, groups, inputSum(0, i + 1)) {
  auto *states = reinterpret_cast<long long *>(zeros);
  if (self() != 0)
    return;
  long long state = 1ll << 32;
  if (group() > 0)
    while (!(state = InDevice::load<relaxed>(&states[group() - 1]))) {
    }
  state += in[group()];
  InDevice::store<relaxed>(&states[group()], state);
  out[group()] = int(state);
}

/// Adds to `data[0]`, and gives the sum once `count` work-items have done so.
INLINE void addUnderLock(int *data, int value, int count, int *out) {
  data[0] += value;
  if (++data[1] == count)
    *out = data[0];
}

template <class Scope>
INLINE void withSpinLock(int *lock, int *data, int value, int count, int *out) {
  while (Scope::template compareAndSwap<acquire>(lock, 0, 1))
    __builtin_amdgcn_s_sleep(1);
  addUnderLock(data, value, count, out);
  Scope::template store<release>(lock, 0);
}

template <class Scope>
INLINE void withTicketLock(int *lock, int *data, int value, int count, int *out) {
  int ticket = Scope::add(lock, 1);
  while (Scope::template load<acquire>(lock + 1) != ticket) {
  }
  addUnderLock(data, value, count, out);
  Scope::template store<release>(lock + 1, ticket + 1);
}

inline int sumOfLeaders(int first, int count) {
  return sumOf(count, [=](int k) { return input(first + 64 * k); });
}

PROGRAM(spinLockInLds, groups, sumOfLeaders(i *threads, 4)) {
  __shared__ int words[4];
  if (self() < 4)
    words[self()] = 0;
  __syncthreads();
  if (self() % 64 == 0)
    withSpinLock<InGroup>(words, words + 2, in[item()], 4, out + group());
}

PROGRAM(spinLockInGlobalMemory, 1, sumOfLeaders(0, 16)) {
  if (self() % 64 == 0)
    withSpinLock<InDevice>(zeros, zeros + 64, in[item()], 16, out);
}

PROGRAM(ticketLockInLds, groups, sumOfLeaders(i *threads, 4)) {
  __shared__ int lock[2];
  if (self() < 2)
    lock[self()] = 0;
  __syncthreads();
  if (self() % 64 == 0)
    withTicketLock<InGroup>(lock, zeros + 2 * group(), in[item()], 4, out + group());
}

PROGRAM(ticketLockInGlobalMemory, 1, sumOfLeaders(0, 16)) {
  if (self() % 64 == 0)
    withTicketLock<InDevice>(zeros, zeros + 64, in[item()], 16, out);
}

// As CUDA programs write it, with relaxed atomics and fences.
PROGRAM(fencedLock, 1, sumOfLeaders(0, 16)) {
  if (self() % 64)
    return;
  while (InDevice::exchange(zeros, 1)) {
  }
  threadFence();
  addUnderLock(zeros + 64, in[item()], 16, out);
  threadFence();
  InDevice::exchange(zeros, 0);
}

PROGRAM(flagInLds, groups, input(i) + 1) {
  __shared__ int flag, data;
  if (self() == 0)
    flag = 0;
  __syncthreads();
  if (self() == 128) {
    data = in[group()];
    InGroup::store<release>(&flag, 1);
  } else if (self() == 0) {
    while (!InGroup::load<acquire>(&flag)) {
    }
    out[group()] = data + 1;
  }
}

PROGRAM(groupFlagInGlobalMemory, groups, input(i) + 1) {
  __shared__ int data;
  if (self() == 128) {
    data = in[group()];
    InGroup::store<release>(&zeros[group()], 1);
  } else if (self() == 0) {
    while (!InGroup::load<acquire>(&zeros[group()])) {
    }
    out[group()] = data + 1;
  }
}

// One work-item signals for its whole workgroup.
PROGRAM(pipelineOfGroups, total,
        sumOf(i / threads + 1, [=](int k) { return input(i - k * threads); })) {
  int sum = in[item()];
  if (group() > 0) {
    if (self() == 0)
      while (!InDevice::load<acquire>(&zeros[group() - 1])) {
      }
    __syncthreads();
    sum += out[item() - threads];
  }
  out[item()] = sum;
  __syncthreads();
  if (self() == 0)
    InDevice::store<release>(&zeros[group()], 1);
}

// As cooperative groups do it.
PROGRAM(gridBarrier, total, input(total - 1 - i)) {
  out[total + item()] = in[item()];
  __syncthreads();
  if (self() == 0) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
    InDevice::add(zeros, 1);
    while (InDevice::load<relaxed>(zeros) < groups) {
    }
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
  }
  __syncthreads();
  out[item()] = out[2 * total - 1 - item()];
}

PROGRAM(ringInLds, groups, inputSum(8 * i, 8 * i + 8)) {
  __shared__ int ring[2], head, tail;
  if (self() == 0)
    head = tail = 0;
  __syncthreads();
  if (self() == 0) {
#pragma nounroll
    for (int k = 0; k < 8; ++k) {
      while (k - InGroup::load<acquire>(&tail) == 2) {
      }
      ring[k % 2] = in[8 * group() + k];
      InGroup::store<release>(&head, k + 1);
    }
  } else if (self() == 64) {
    int sum = 0;
#pragma nounroll
    for (int k = 0; k < 8; ++k) {
      while (InGroup::load<acquire>(&head) == k) {
      }
      sum += ring[k % 2];
      InGroup::store<release>(&tail, k + 1);
    }
    out[group()] = sum;
  }
}

PROGRAM(linkedStack, 1, sumOfLeaders(0, 16)) {
  if (self() % 64)
    return;
  int node = total + item() / 32, *top = zeros + 64;
  out[node] = in[item()];
  do
    out[node + 1] = InDevice::load<relaxed>(top);
  while (InDevice::compareAndSwap<release>(top, out[node + 1], node) != out[node + 1]);
  if (InDevice::add<acquireRelease>(zeros, 1) != 15)
    return;
  int sum = 0;
  for (node = InDevice::load<relaxed>(top); node; node = out[node + 1])
    sum += out[node];
  *out = sum;
}
