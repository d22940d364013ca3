// One target region for each execution mode.
#pragma omp declare target
void opaque(int *);
#pragma omp end declare target

void loop(int *values) {
#pragma omp target teams distribute parallel for map(values[ : 64])
  for (int i = 0; i < 64; ++i)
    values[i] = i;
}

void promoted(int *values) {
#pragma omp target teams map(values[ : 64]) num_teams(1)
  {
    int tile[16];
#pragma omp parallel for
    for (int i = 0; i < 16; ++i)
      tile[i] = values[i];
#pragma omp parallel for
    for (int i = 0; i < 16; ++i)
      values[i] = tile[15 - i];
  }
}

void blocked(int *values) {
#pragma omp target map(values[ : 64])
  {
    opaque(values);
#pragma omp parallel for
    for (int i = 0; i < 64; ++i)
      values[i] += i;
  }
}

#pragma omp declare target
__attribute__((noinline, optnone)) void opaque(int *values) { ++values[0]; }
#pragma omp end declare target

int main() {}
