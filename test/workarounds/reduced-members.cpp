// DEFINE: %{compile} = %{omp} -O1 %{with-config} %s
// RUN: %{setup} && %{compile} -o program && %{run} ./program | FileCheck %s --match-full-lines
// RUN: not %{compile} -c -DREFUSED 2>&1 | FileCheck %s --check-prefix=REFUSED

extern "C" int printf(const char *, ...);

struct Histogram {
  int bins[2], *more;

  void fill() {
#pragma omp parallel reduction(+ : bins[0 : 2], more[0 : 2]) num_threads(8)
#pragma omp for
    for (int i = 0; i < 64; ++i) {
      ++bins[i % 2];
      more[i % 2] += i;
    }
  }

#ifdef REFUSED
  void fillByTasks() {
    // REFUSED: reduced-members.cpp:[[@LINE+1]]:1: error: {{.*}}'bins'{{.*}} [reduced-members]
#pragma omp parallel reduction(+ : bins[0 : 2])
#pragma omp task
    ++bins[0];
  }
#else
  void fillByTasks() {}
#endif
};

int main() {
  Histogram histogram = {};
  int more[2] = {};
#pragma omp target map(histogram, more)
  {
    histogram.more = more;
    histogram.fill();
    histogram.fillByTasks();
  }
  printf("%d %d %d\n", histogram.bins[1], more[0], more[1]); // CHECK: 32 992 1024
}
