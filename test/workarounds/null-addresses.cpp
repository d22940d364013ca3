// A slice of this kernel alone would not need OpenMPOpt.

// RUN: %{setup} && %{omp} -O2 -Wl,--offlink-split=none %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 10 7

extern "C" int printf(const char *, ...);

struct Optional {
  int value;
  bool isSet;
};

[[gnu::noinline]] static void fill(Optional &optional, int i) { optional = {10 + i, i == 0}; }
static int *find(Optional *optional) {
  return optional && optional->isSet ? &optional->value : nullptr;
}

int main() {
  int results[2];
#pragma omp target parallel for map(from : results)
  for (int i = 0; i < 2; i++) {
    Optional optional;
    fill(optional, i);
    int *value = find(&optional);
    results[i] = value ? *value : 7;
  }
  printf("%d %d\n", results[0], results[1]);
}
