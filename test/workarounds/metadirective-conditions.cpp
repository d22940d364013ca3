// RUN: %{setup} && %{omp} %{with-config} -c %s 2>&1 | FileCheck %s --implicit-check-not=warning:

void choose(int count, int *cells) {
#pragma omp metadirective when(user = {condition(sizeof count > 2)} : parallel) default(single)
  cells[0] = 1;
  // CHECK: conditions.cpp:[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}} [metadirective-conditions]
#pragma omp metadirective when(user = {condition(count > 2)} : parallel) default(single)
  cells[1] = 1;
}
