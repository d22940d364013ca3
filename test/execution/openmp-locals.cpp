// In an SPMDized kernel every thread has its own copy of a local object, and must see each change.

// RUN: %{prepare}
// RUN: export WAYS="whole sliced 1"
// RUN: %{as-openmp} -O2

//--- list.h
#include "offload.h"
BEGIN_DEVICE
struct ShortList {
  unsigned inside[2], *items = inside, size = 0;
  void append(unsigned item, unsigned *spare), announce();
};
unsigned appendToAnnounced(unsigned item);
void triple(unsigned x, unsigned *result);
struct Slot {
  unsigned *outside, own;
  void fill(unsigned x);
};
void *stamp(void *place, unsigned x);
void advance(unsigned *queue, unsigned length);
unsigned lastOfMany(unsigned x), addByIntrinsic(unsigned *total);
unsigned nextTicket(unsigned *counter), *secondOf(unsigned *pair);
void peek(unsigned *to, const volatile unsigned *from);
END_DEVICE

//--- list.cpp
#include "list.h"
BEGIN_DEVICE
static ShortList *announced;
NOINLINE void ShortList::append(unsigned item, unsigned *spare) {
  if (size == 2)
    items = spare;
  items[size++] = item;
}
NOINLINE void ShortList::announce() { announced = this; }
NOINLINE unsigned appendToAnnounced(unsigned item) { return announced->inside[0] = item; }
NOINLINE void Slot::fill(unsigned x) { *(outside ? outside : &own) = x; }
void *stamp(void *place, unsigned x) {
  *static_cast<unsigned *>(place) = x;
  return place;
}
void advance(unsigned *queue, unsigned length) {
  __builtin_memmove(queue, queue + 1, length * sizeof *queue);
}
unsigned nextTicket(unsigned *counter) { return ++*counter; }
NOINLINE unsigned *secondOf(unsigned *pair) { return pair + 1; }
unsigned lastOfMany(unsigned x) {
  unsigned many[18000];
#pragma omp parallel for
  for (unsigned i = 17990; i < 18000; ++i)
    many[i] = x + i;
  return many[17999];
}
double sum;
NOINLINE unsigned addByIntrinsic(unsigned *total) {
#if defined(__gfx90a__) || defined(__gfx942__)
  __builtin_amdgcn_flat_atomic_fadd_f64((__attribute__((address_space(0))) double *)&sum, 3.0);
#else
  sum += 3;
#endif
  return *total = static_cast<unsigned>(sum);
}
NOINLINE void peek(unsigned *to, const volatile unsigned *from) { *to = *from; }
NOINLINE void triple(unsigned x, unsigned *result) { *result = 3 * x; }
END_DEVICE

//--- kernels.cpp
#include "list.h"

#define SUM_IN_PARALLEL(value)                                                                     \
  unsigned copy = value;                                                                           \
  PRAGMA(omp parallel for firstprivate(copy))                                                      \
  for (unsigned i = 0; i < 8; ++i)                                                                 \
    parts[i] = copy;

static unsigned total(const unsigned (&parts)[8]) {
  unsigned sum = 0;
  for (unsigned part : parts)
    sum += part;
  return sum;
}

unsigned eitherBuffer() {
  unsigned parts[8], spare[4], five = opaque(5);
#pragma omp target teams num_teams(1) map(from : parts) map(alloc : spare)
  {
    ShortList list;
    list.append(five, spare);
    SUM_IN_PARALLEL(list.inside[0])
  }
  return total(parts);
}

unsigned throughGlobal() {
  unsigned parts[8], six = opaque(6);
#pragma omp target teams num_teams(1) map(from : parts)
  {
    ShortList list;
    list.inside[0] = 0;
    list.announce();
    appendToAnnounced(six);
    SUM_IN_PARALLEL(list.inside[0])
  }
  return total(parts);
}

// The object is small and stays in the kernel, so the back end would like to move it to LDS.
unsigned smallObject() {
  unsigned parts[8], seven = opaque(7);
#pragma omp target teams num_teams(1) map(from : parts)
  {
    Slot slot = {};
    slot.fill(seven);
    SUM_IN_PARALLEL(slot.own)
  }
  return total(parts);
}

unsigned returnedArgument() {
  unsigned parts[8], nine = opaque(9);
#pragma omp target teams num_teams(1) map(from : parts)
  {
    unsigned storage;
    auto *stamped = static_cast<unsigned *>(stamp(&storage, nine));
#pragma omp parallel for
    for (unsigned i = 0; i < 8; ++i)
      parts[i] = *stamped;
  }
  return total(parts);
}

unsigned movedOnce() {
  unsigned parts[8], queue[40];
  for (unsigned i = 0; i < 40; ++i)
    queue[i] = i;
#pragma omp target teams num_teams(1) map(from : parts) map(queue)
  {
    advance(queue, 39);
    SUM_IN_PARALLEL(1)
  }
  return total(parts) + 100 * queue[0];
}

unsigned readBeforeWrite() {
  unsigned parts[8], counter = 10;
#pragma omp target teams num_teams(1) map(from : parts) map(counter)
  {
    unsigned ticket = nextTicket(&counter);
#pragma omp parallel for firstprivate(ticket)
    for (unsigned i = 0; i < 256; ++i)
      if (i % 32 == 0)
        parts[i / 32] = ticket;
  }
  return total(parts);
}

unsigned localAtomic() {
  unsigned parts[8];
#pragma omp target teams num_teams(1) map(from : parts)
  {
    unsigned pair[2] = {1, 2};
    __atomic_fetch_add(secondOf(pair), 10, __ATOMIC_RELAXED);
    SUM_IN_PARALLEL(pair[1])
  }
  return total(parts);
}

unsigned volatileRead() {
  unsigned parts[8], words[2] = {7, 0};
#pragma omp target teams num_teams(1) map(from : parts) map(words)
  {
    unsigned local = 0;
    peek(&local, words);
    peek(words + 1, words);
    SUM_IN_PARALLEL(local)
  }
  return total(parts);
}

unsigned targetAtomic() {
  unsigned parts[8], last = 0;
#pragma omp target teams num_teams(1) map(from : parts) map(last)
  {
    SUM_IN_PARALLEL(addByIntrinsic(&last))
  }
  return total(parts);
}

unsigned beyondLds() {
  unsigned result = 0;
#pragma omp target teams num_teams(1) map(result)
  result = lastOfMany(1);
  return result;
}
KERNEL(alsoBeyondLds) { return opaque(false) ? lastOfMany(lane) : 0; }

BEGIN_DEVICE
static unsigned tripled(unsigned x) {
  unsigned result = 0;
  triple(x, &result);
  return result;
}
END_DEVICE
KERNEL(outParameter) { return tripled(lane); }

int main() {
  RUN(eitherBuffer);
  RUN(throughGlobal);
  RUN(smallObject);
  RUN(returnedArgument);
  RUN(movedOnce);
  RUN(readBeforeWrite);
  RUN(localAtomic);
  RUN(volatileRead);
  RUN(targetAtomic);
  RUN(beyondLds);
  RUN(outParameter);
}

//--- expected
// eitherBuffer 40
// throughGlobal 48
// smallObject 56
// returnedArgument 72
// movedOnce 108
// readBeforeWrite 88
// localAtomic 96
// volatileRead 56
// targetAtomic 24
// beyondLds 18000
// outParameter 24384
