// RUN: %{setup} && %{omp} -O1 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);
extern "C" int omp_target_is_present(const void *, int);

struct Vector {
  char tag;
  int size;
  int *cells;
};
#pragma omp declare mapper(Vector v) map(v.size, v.cells, v.cells[0 : v.size])

struct Pair {
  Vector first, second;
};
#pragma omp declare mapper(Pair p) map(p.first, p.second)

struct Holder {
  int sum;
  Vector own, *other;
};

void showPresence(const Vector &vector) {
  printf("%d%d\n", omp_target_is_present(&vector.size, 0), omp_target_is_present(vector.cells, 0));
}

int main() {
  int cells[2][2] = {};
  Vector one = {0, 2, cells[0]}, two[2] = {one, {0, 2, cells[1]}};
  for (int round = 0; round < 2; ++round) {
    cells[0][0] += 10;
#pragma omp target map(one)
    one.cells[0] += one.size;
#pragma omp target map(two[0 : 2])
    two[1].cells[0] += two[0].cells[0];
  }
  printf("%d %d\n", cells[0][0], cells[1][0]); // CHECK: 24 36
  showPresence(one);                           // CHECK-NEXT: 00
  showPresence(two[1]);                        // CHECK-NEXT: 00

  // What is present is not copied again, in either direction.
#pragma omp target enter data map(to : one)
  one.size = 1;
#pragma omp target map(one)
  one.cells[1] = one.size++;
  printf("%d %d\n", one.size, cells[0][1]); // CHECK-NEXT: 1 0
  showPresence(one);                        // CHECK-NEXT: 11
  one.size = 2;
#pragma omp target update from(one)
  printf("%d %d\n", one.size, cells[0][1]); // CHECK-NEXT: 3 2
  one.size = 2;
  cells[0][1] = 1;
#pragma omp target map(always, from : one)
  one.size = 2;
  printf("%d %d\n", one.size, cells[0][1]); // CHECK-NEXT: 2 2
#pragma omp target exit data map(release : one)
  showPresence(one); // CHECK-NEXT: 00

#pragma omp target enter data map(to : two[0 : 2])
#pragma omp target enter data map(to : two[0 : 2])
#pragma omp target exit data map(delete : two[0 : 2])
  showPresence(two[1]); // CHECK-NEXT: 00

  Pair pair = {two[0], two[1]};
#pragma omp target map(pair)
  pair.second.cells[1] = pair.first.cells[1] + 5;
  printf("%d\n", cells[1][1]); // CHECK-NEXT: 7
  showPresence(pair.second);   // CHECK-NEXT: 00

  Holder holder = {0, two[0], &two[1]};
#pragma omp target map(holder.sum, holder.own, holder.other[0 : 1])
  holder.sum = holder.own.cells[1] + holder.other->cells[1];
  printf("%d\n", holder.sum); // CHECK-NEXT: 9
  showPresence(holder.own);   // CHECK-NEXT: 00
  showPresence(two[1]);       // CHECK-NEXT: 00
}
