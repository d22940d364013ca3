// DEFINE: %{compile} = %{omp} -O1 -Wno-pass-failed %{with-config} %s
// RUN: %{setup} && %{compile} -o program && %{run} ./program | FileCheck %s --match-full-lines
// RUN: not %{compile} -c -DON_DEVICE 2>&1 | FileCheck %s --check-prefix=REFUSED

extern "C" int printf(const char *, ...);

struct Record {
  int last;

  void run() {
    // REFUSED: taskloop-lastprivate.cpp:[[@LINE+1]]:1: error: {{.*}}'last'{{.*}} [taskloop-lastprivate]
#pragma omp taskloop lastprivate(last)
    for (int i = 0; i < 4; ++i)
      last = i;
  }

  void runInParallel() {
#pragma omp parallel master taskloop lastprivate(last)
    for (int i = 0; i < 4; ++i)
      last = i;
  }
};

int main() {
  int i = 0, j = 0, k = 0, sum = 0;
  Record record = {};
#pragma omp target map(i, j, k, sum, record)
  {
#pragma omp taskloop simd lastprivate(i) reduction(+ : sum) num_tasks(3)
    for (i = 0; i < 10; ++i)
      sum += i;
#pragma omp parallel masked taskloop simd lastprivate(j, k) collapse(2)
    for (j = 0; j < 3; ++j)
      for (k = 9; k > 0; k -= 2)
        ;
    record.runInParallel();
#ifdef ON_DEVICE
    record.run();
#endif
  }
  printf("%d %d %d %d %d\n", i, j, k, sum, record.last); // CHECK: 10 3 -1 45 3
}
