#include <stdio.h>

int twice(int value);

int main(void) {
  int half = 0;
#pragma omp parallel for reduction(+ : half)
  for (int i = 1; i <= 6; ++i)
    half += i;
  printf("%d\n", twice(half));
}
