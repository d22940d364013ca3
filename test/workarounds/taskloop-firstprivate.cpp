// RUN: %{setup} && for level in 0 2; do \
// RUN:   %{omp} -O$level -w %{with-config} %s -o program && \
// RUN:   %{run} ./program | FileCheck %s --match-full-lines || exit; done

extern "C" int printf(const char *, ...);

struct Pair {
  int first, second;
};

struct Copied {
  explicit Copied(int value) : value(value) {}
  Copied(const Copied &other) : value(other.value) {}
  int value;
};

template <class Number> struct Record {
  Pair pair = {1, 2};
  Copied copied{7};
  Number number = 8;
  int seen[5][2] = {};

  void runAlone() {
#pragma omp taskloop firstprivate(pair, number) num_tasks(2)
    for (int i = 0; i < 2; ++i)
      seen[0][i] = pair.second += number;
  }

  void run() {
#pragma omp taskloop simd firstprivate(pair) firstprivate(copied) num_tasks(2)
    for (int i = 0; i < 2; ++i)
      seen[1][i] = pair.first + i + copied.value;
#pragma omp parallel num_threads(2)
#pragma omp master taskloop firstprivate(pair) num_tasks(2)
    for (int i = 0; i < 2; ++i)
      seen[2][i] = ++pair.first;
#pragma omp parallel master taskloop firstprivate(pair) num_tasks(2)
    for (int i = 0; i < 2; ++i)
      seen[3][i] = ++pair.second;
#pragma omp parallel num_threads(1) firstprivate(pair)
    {
      pair.first = 20;
#pragma omp taskloop firstprivate(pair) num_tasks(2)
      for (int i = 0; i < 2; ++i)
        seen[4][i] = ++pair.first;
    }
  }
};

int main() {
  Record<int> record;
  // With one task in the kernel, the call that makes it loses all its arguments.
#pragma omp target map(record)
  record.runAlone();
#pragma omp target map(record)
  record.run();
  for (auto [first, second] : record.seen)
    printf("%d %d, ", first, second);
  // CHECK: 10 10, 8 9, 2 2, 3 3, 21 21, 1 2
  printf("%d %d\n", record.pair.first, record.pair.second);
}
