// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} --sanitize ./program | FileCheck %s --match-full-lines
// CHECK: 11 11

extern "C" int printf(const char *, ...);

int main() {
  int counter = 10, tickets[256];
#pragma omp target teams num_teams(1) map(counter, tickets)
  {
    int ticket = ++counter;
#pragma omp parallel for firstprivate(ticket)
    for (int i = 0; i < 256; i++)
      tickets[i] = ticket;
  }
  printf("%d %d\n", tickets[0], tickets[255]);
}
