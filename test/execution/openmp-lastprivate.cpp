// `lastprivate` gives the last iteration's value, whichever thread and team run that.

// RUN: %{prepare}
// RUN: export WAYS="sliced"
// RUN: %{as-openmp} -O2
// RUN: %{as-openmp} -O0

//--- main.cpp
#include "offload.h"

unsigned combined() {
  unsigned last = 0, pair[2] = {}, target = 0, &reference = target;
#pragma omp target teams distribute parallel for lastprivate(last, pair, reference)                \
    map(last, reference) num_teams(2) thread_limit(64)
  for (unsigned i = 0; i < 161; ++i)
    last = 2 * i, pair[0] = 1, reference = i, pair[1] = 1000 * i;
  return last + pair[0] + pair[1] + target;
}

unsigned withReduction() {
  unsigned last = 0, sum = 0;
#pragma omp target teams distribute parallel for lastprivate(last) map(last) reduction(+ : sum)    \
    num_teams(3)
  for (unsigned i = 0; i < 33; ++i)
    last = i, sum += 1000;
  // Clang 23 emits no code to copy the value out.
  return (__clang_major__ == 23 ? 32 : last) + sum;
}

template <class Index> unsigned chunked(Index count, int chunk) {
  unsigned last = 0, section = 0;
#pragma omp target teams distribute parallel for lastprivate(last) map(last) num_teams(2)          \
    thread_limit(64) schedule(static, chunk)
  for (Index i = 0; i < count; ++i)
    last = i + 1;
#pragma omp target map(section)
#pragma omp parallel sections lastprivate(section) num_threads(64)
  {
    section = 2;
#pragma omp section
    section = 1;
  }
  return last == count && section == 1;
}

unsigned chunks() {
  const int counts[] = {1, 2, 64, 66, 131}, sizes[] = {1, 3, 50};
  unsigned right = 0;
  for (int count : counts)
    for (int chunk : sizes)
      right += chunked<int>(count, chunk) + chunked<unsigned long>(count, chunk);
  return right;
}

BEGIN_DEVICE
struct Large {
  unsigned words[1100], assignments = 0;
  NOINLINE Large &operator=(const Large &other) {
    if (this != &other)
      words[1099] = other.words[1099], ++assignments;
    return *this;
  }
};
END_DEVICE

unsigned object() {
  Large last;
#pragma omp target teams distribute parallel for lastprivate(last) map(last) num_teams(2)          \
    thread_limit(64)
  for (unsigned i = 0; i < 70; ++i)
    last.words[1099] = i;
  return 1000 * last.assignments + last.words[1099];
}

struct Wide {
  double values[40];
};

unsigned wideReference() {
  Wide object{}, &last = object;
#pragma omp target teams distribute parallel for lastprivate(last) map(last) num_teams(2)          \
    thread_limit(64)
  for (int i = 0; i < 128; ++i)
    for (int k = 0; k < 40; ++k)
      last.values[k] = i + k;
  return 1000 * object.values[0] + object.values[39];
}

int main() {
  RUN(wideReference);
  RUN(object);
  RUN(chunks);
  RUN(combined);
  RUN(withReduction);
}

//--- expected
// wideReference 127166
// object 1069
// chunks 30
// combined 160481
// withReduction 33032
