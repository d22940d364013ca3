// Lean kernels are right for any launch: teams of any size, more teams than a reduction's buffer
// has slots, and as many iterations as the counter's type can hold.

// RUN: %{prepare}
// RUN: export WAYS="sliced"
// RUN: %{as-openmp} -O2

// The order in which teams end does not change a sum's bits.
// RUN: for seed in 1 2 3; do timeout 60 offlink run --seed $seed ./sliced bits; done > bits
// RUN: sort -u bits | count 1

// The host chooses the launch.
// RUN: timeout 100 %{offlink-run} --compute-units 304 ./sliced wide | grep -x 1
// RUN: timeout 200 offlink run ./sliced limit | grep -x 1

//--- main.cpp
#include "offload.h"

extern "C" int omp_get_team_num(), omp_get_num_teams();

bool isRight(int count, int teams, int threads) {
  long sum = 0;
  int last = -1, misplaced = 0;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads)            \
    reduction(+ : sum, misplaced) dist_schedule(static, 256)
  for (int i = 0; i < count; ++i)
    sum += i, misplaced += omp_get_team_num() != i / 256 % omp_get_num_teams();
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads)            \
    reduction(+ : sum)
  for (int i = 0; i < count; ++i)
    sum += i;
#pragma omp target teams distribute parallel for num_teams(teams) num_threads(threads)             \
    lastprivate(last) map(last)
  for (int i = 0; i < count; ++i)
    last = i;
#pragma omp target teams distribute num_teams(3) thread_limit(threads) reduction(+ : sum)
  for (int row = 0; row < 4; ++row)
#pragma omp parallel for reduction(+ : sum)
    for (int i = row; i < count; i += 4)
      sum += i;
  return sum == 3L * count * (count - 1) / 2 && last == count - 1 && misplaced == 0;
}

bool fillsLargestTeam() {
  int sum = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(1024) reduction(+ : sum)
  for (int i = 0; i < 5000; ++i)
    sum += omp_get_num_threads();
  return sum == 5000 * 1024;
}

/// A generic kernel's other code may depend on which team has which chunk.
bool keepsChunks(int count) {
  int first[500], sums[4];
#pragma omp target teams num_teams(4) thread_limit(64) map(from : first, sums)
  {
    int sum = 0;
#pragma omp distribute dist_schedule(static, 64)
    for (int i = 0; i < 500; ++i)
      first[i] = 1;
#pragma omp distribute parallel for dist_schedule(static, 64) reduction(+ : sum)
    for (int i = 0; i < count; ++i)
      sum += i / 64;
    sums[omp_get_team_num()] = sum;
  }
  return first[499] == 1 && sums[0] == 64 * 12 && sums[3] == 64 * 21;
}

unsigned launches() {
  const int teamSizes[] = {1, 37, 100, 1024};
  unsigned right = fillsLargestTeam() + keepsChunks(12 * 64) + isRight(3000, 1100, 2);
  for (int threads : teamSizes)
    right += isRight(1, 3, threads) + isRight(1500, 3, threads);
  return right;
}

float add(int count, float numerator, int teams) {
  float sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(teams)
  for (int i = 0; i < count; ++i)
    sum += numerator / (1 + i % 1000);
  return sum;
}

bool fillsDevice(int count) {
  int sum = 0, teams = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) reduction(max : teams)
  for (int i = 0; i < count; ++i)
    ++sum, teams = omp_get_num_teams();
  return sum == count && teams > 1024;
}

bool reachesLimit(int count) {
  int highest = 0;
#pragma omp target teams distribute parallel for reduction(max : highest)
  for (int i = 0; i < count; ++i)
    highest = i;
  return highest == count - 1;
}

int main(int count, char **arguments) {
  if (count == 1)
    RUN(launches);
  else if (arguments[1][0] == 'b')
    printf("%a\n", add(30000, 1.0F, 70));
  else
    printf("%d\n", arguments[1][0] == 'w' ? fillsDevice(400000) : reachesLimit(__INT_MAX__));
}

//--- expected
// launches 11
