// RUN: %{setup} && %{omp} -O0 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);

struct Histogram {
  int *bins;

  void fill() {
#pragma omp parallel for reduction(+ : bins[0 : 2])
    for (int i = 0; i < 4; ++i)
      bins[i % 2] += i;
  }
};

void raise(int *&cells) {
#pragma omp parallel for firstprivate(cells)
  for (int i = 0; i < 2; ++i)
    cells[i] += 100;
}

int main() {
  int bins[2] = {10, 20};
#pragma omp target map(bins)
  {
    Histogram histogram = {bins};
    histogram.fill();
    raise(histogram.bins);
  }
  printf("%d %d\n", bins[0], bins[1]); // CHECK: 112 124
}
