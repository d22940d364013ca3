// The calls for the tasks leave so few registers that the address of `aligned` is put aside where
// the branch in `expectAligned` ends, which no lane takes.
// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);

#pragma omp declare target
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a capture would take
// registers.
unsigned faults;
#pragma omp end declare target

void expectAligned(void *object) {
  void *volatile hidden = object;
  if (reinterpret_cast<unsigned long>(hidden) % 64 != 0)
    __atomic_fetch_or(&faults, 1, __ATOMIC_RELAXED);
}

[[gnu::noinline]] void runTasks() {
  alignas(64) unsigned aligned;
  expectAligned(&aligned);
  aligned = 49;
  unsigned *alias = &aligned;
  unsigned first = 3318;
  unsigned second = 92;
  for (unsigned round = 0; round < 2; ++round) {
#pragma omp task default(shared)
    {
      *alias = *alias * 3 + round * 15 + second;
      first = first * 3 + 660;
    }
#pragma omp task
    {
    }
#pragma omp taskwait
  }
}

int main() {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 2; ++i)
    runTasks();
#pragma omp target update from(faults)
  printf("%u\n", faults); // CHECK: 0
}
