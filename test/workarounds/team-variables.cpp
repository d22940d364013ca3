// RUN: %{setup} && %{omp} -O2 -I%S/../execution/Inputs %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

#include "mini-omp.h"

template <class Number> static void countThreads(Number &counter, int *result) {
#pragma omp atomic
  counter += 1;
#pragma omp barrier
#pragma omp master
  *result = counter;
}

template <class Number> int combined(Number &counter) {
  int result = 0;
#pragma omp target parallel num_threads(70) map(result)
  countThreads(counter, &result);
  return result;
}

static int waitForAll() {
#pragma omp barrier
  return 0;
}
struct WaitsAtEnd {
  ~WaitsAtEnd() { waitForAll(); }
};
struct HoldsWaiter {
  WaitsAtEnd member;
};
struct WaitsAtStart {
  int member = waitForAll();
};
static void waitByDefault(int = waitForAll()) {}
static void overwrite(const int &value) { const_cast<int &>(value) = 7; }

#define PRINT_HANDED_OVER(write, wait)                                                             \
  _Pragma("omp target parallel num_threads(4) map(result)") {                                      \
    if (omp_get_thread_num() == 0)                                                                 \
      write;                                                                                       \
    wait;                                                                                          \
    if (omp_get_thread_num() == 3)                                                                 \
      result = counter;                                                                            \
  }                                                                                                \
  printf("%d\n", result)

int main() {
  int counter = 5, pair[2] = {1, 2}, result = 0;
  double real = 1;
  printf("%d %d %d\n", combined(counter), combined(real), counter); // CHECK: 75 71 5

#pragma omp target map(result) firstprivate(pair)
#pragma omp parallel num_threads(70)
  countThreads(pair[1], &result);
  printf("%d\n", result); // CHECK-NEXT: 72

  int slots[70] = {}, *next = slots;
#pragma omp target parallel for num_threads(35) map(slots)
  for (int i = 0; i < 70; ++i) {
#pragma omp critical
    *next++ += 1;
  }
  printf("%d %d\n", slots[0], slots[69]); // CHECK-NEXT: 1 1

  result = 0;
#pragma omp target teams num_teams(1) map(result) reduction(+ : result)
#pragma omp parallel num_threads(9)
#pragma omp atomic
  result += 2;
  printf("%d\n", result); // CHECK-NEXT: 18

  // CHECK-COUNT-4: 7
  PRINT_HANDED_OVER(counter = 7, HoldsWaiter());
  PRINT_HANDED_OVER(counter = 7, WaitsAtStart());
  PRINT_HANDED_OVER(counter = 7, waitByDefault());
  PRINT_HANDED_OVER(overwrite(counter), waitForAll());

  // This lacks private(counter), and works only as long as each thread keeps its own.
#pragma omp target teams distribute parallel for map(slots)
  for (int i = 0; i < 70; ++i)
    for (counter = 0; counter < i; ++counter)
      slots[i] += omp_get_num_threads() > 0;
  printf("%d\n", slots[69]); // CHECK-NEXT: 70
}
