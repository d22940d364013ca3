// A kernel's globalized variable stays on the heap if it does not fit in LDS beside the user's,
// or beside what a launch may add.

// RUN: %{prepare}
// RUN: export WAYS="sliced"
// RUN: %{as-openmp} -O2

//--- helper.cpp
#include "offload.h"
BEGIN_DEVICE
#ifdef __AMDGCN__
[[clang::loader_uninitialized]] unsigned [[clang::address_space(3)]] teamArray[10000];
#else
unsigned teamArray[10000];
#endif
unsigned besideTeamArray(unsigned x) {
  unsigned many[7000];
#pragma omp parallel for
  for (unsigned i = 6990; i < 7000; ++i)
    many[i] = teamArray[i] = x + i;
  return many[6999] + teamArray[6990 + x];
}
extern "C" void *llvm_omp_target_dynamic_shared_alloc();
unsigned besideDynamic(unsigned x) {
  unsigned many[7000], *added = static_cast<unsigned *>(llvm_omp_target_dynamic_shared_alloc());
#pragma omp parallel for
  for (unsigned i = 6990; i < 7000; ++i)
    many[i] = added[i] = x + i;
  return many[6999] + added[6990 + x];
}
END_DEVICE

//--- kernels.cpp
#include "offload.h"
BEGIN_DEVICE
unsigned besideTeamArray(unsigned x), besideDynamic(unsigned x);
END_DEVICE

unsigned generic() {
  unsigned result = 0;
#pragma omp target teams num_teams(1) map(result)
  result = besideTeamArray(1);
  return result;
}
unsigned dynamic() {
  unsigned result = 0;
#pragma omp target teams num_teams(1) map(result) ompx_dyn_cgroup_mem(40000)
  result = besideDynamic(1);
  return result;
}
KERNEL(otherCaller) { return opaque(false) ? besideTeamArray(lane) + besideDynamic(lane) : 0; }

int main() {
  RUN(generic);
  RUN(dynamic);
}

//--- expected
// generic 13992
// dynamic 13992
