// RUN: %{setup} && not %{omp} %{with-config} -c %s 2>&1 | FileCheck %s --implicit-check-not=error:

struct Vector {
  int size, *cells;
};
#pragma omp declare mapper(Vector v) map(v, v.cells[0 : v.size])

struct Renamed : Vector {};
struct Scaled : Vector {
  int factor;
};

void copy(Renamed renamed, Scaled scaled, Vector *vectors) {
#pragma omp target enter data map(to : renamed, vectors[0 : 4])
  // CHECK: elements.cpp:[[@LINE+1]]:1: error: {{.*}}'Scaled'{{.*}} [mapper-elements]
#pragma omp target enter data map(to : scaled)
#pragma omp target update from(vectors[1 : 2])
  // CHECK: elements.cpp:[[@LINE+1]]:1: error: {{.*}}gaps{{.*}} [mapper-elements]
#pragma omp target update from(vectors[0 : 2 : 2])
}
