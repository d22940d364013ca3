// usage: timed-kernels ELEMENTS
// Prints each kernel's name and its best time in microseconds, launch included.
#include <stdio.h>
#include <stdlib.h>

extern "C" double omp_get_wtime();

namespace {

template <class Launch> void report(const char *name, Launch launch) {
  constexpr int runs = 5;
  double best = 1e9;
  for (int run = 0; run < runs; ++run) {
    double start = omp_get_wtime();
    launch();
    best = __builtin_fmin(best, omp_get_wtime() - start);
  }
  printf("%s %.1f\n", name, best * 1e6);
}

void triad(int count, double *out, const double *in) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; ++i)
    out[i] += 3 * in[i];
}

double dot(int count, const double *left, const double *right) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < count; ++i)
    sum += left[i] * right[i];
  return sum;
}

void stencil(int side, double *out, const double *in) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int y = 1; y < side - 1; ++y)
    for (int x = 1; x < side - 1; ++x) {
      int at = y * side + x;
      out[at] = in[at - 1] + in[at + 1] + in[at - side] + in[at + side] - 4 * in[at];
    }
}

void rowSums(int side, double *out, const double *in) {
#pragma omp target teams distribute
  for (int y = 0; y < side; ++y) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int x = 0; x < side; ++x)
      sum += in[y * side + x];
    out[y] = sum;
  }
}

} // namespace

int main(int, char **arguments) {
  int count = static_cast<int>(strtol(arguments[1], nullptr, 10));
  int side = static_cast<int>(__builtin_sqrt(count));
  auto *in = new double[count](), *out = new double[count]();
#pragma omp target data map(to : in[ : count], out[ : count])
  {
    report("triad", [&] { triad(count, out, in); });
    report("dot", [&] { dot(count, out, in); });
    report("stencil", [&] { stencil(side, out, in); });
    report("row-sums", [&] { rowSums(side, out, in); });
  }
  delete[] in;
  delete[] out;
}
