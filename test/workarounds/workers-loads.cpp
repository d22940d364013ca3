// RUN: %{split} && %{omp} -O2 %{with-config} main.cpp other.cpp -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 1

//--- main.cpp
extern "C" int printf(const char *, ...);

#pragma omp declare target
void takeTurns();
int hasRun;
#pragma omp end declare target

int main() {
#pragma omp target
  {
#pragma omp parallel
    __atomic_fetch_or(&hasRun, 1, __ATOMIC_RELAXED);
    takeTurns();
  }
#pragma omp target update from(hasRun)
  printf("%d\n", hasRun);
}

//--- other.cpp
#pragma omp declare target
[[gnu::noinline]] void takeTurns() {
#pragma omp critical
  {
  }
}
#pragma omp end declare target
