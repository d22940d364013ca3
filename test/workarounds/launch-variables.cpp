// RUN: %{setup} && %{omp} -O2 -I%S/../execution/Inputs %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

#include "mini-omp.h"

static int draw(int *counter) { return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED); }

static int countOnce(int (&slots)[300]) {
  int once = 0;
  for (int &slot : slots) {
    once += slot == 1;
    slot = 0;
  }
  return once;
}

template <class Index> void compact(int (&slots)[300], Index next) {
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(64) map(slots) nowait
  for (int i = 0; i < 290; ++i) {
    Index mine;
#pragma omp atomic capture
    mine = next++;
    slots[mine] = 1;
  }
#pragma omp taskwait
  printf("%d %d\n", countOnce(slots), static_cast<int>(next));
}

int main() {
  int slots[300] = {}, next = 0, pair[2] = {};
  compact(slots, 10);  // CHECK: 290 10
  compact(slots, 5UL); // CHECK-NEXT: 290 5

#pragma omp target map(slots) firstprivate(pair)
#pragma omp teams distribute num_teams(4)
  for (int i = 0; i < 8; ++i)
    slots[draw(&next)] = slots[100 + draw(pair + 1)] = 1;
  printf("%d %d %d\n", countOnce(slots), next, pair[1]); // CHECK-NEXT: 16 0 0

  int captured = 100, lent = 200;
#pragma omp target teams distribute num_teams(4) map(slots)
  for (int i = 0; i < 8; ++i) {
    if (slots[299])
      next = 0;
    slots[draw(&next)] = 1;
    auto drawCaptured = [counter = &captured] { return draw(counter); };
    slots[drawCaptured()] = 1;
    const int &view = lent;
    slots[draw(const_cast<int *>(&view))] = 1;
  }
  printf("%d\n", countOnce(slots)); // CHECK-NEXT: 24

  // This lacks private(next), and works only as long as each team keeps its own.
#pragma omp target teams distribute num_teams(3) map(slots)
  for (int i = 0; i < 3; ++i) {
    next = 0;
    slots[i] = draw(&next) + 1;
  }
  printf("%d\n", countOnce(slots)); // CHECK-NEXT: 3
}
