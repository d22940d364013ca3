// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 3

extern "C" int printf(const char *, ...);

#ifdef __AMDGCN__
// Clang 19 has no builtin for this intrinsic.
int addInBuffer(int value, __amdgpu_buffer_rsrc_t buffer, int, int,
                int) asm("llvm.amdgcn.raw.ptr.buffer.atomic.add.i32");
#endif

static void add(int *sum, int value) {
#ifdef __AMDGCN__
  addInBuffer(value, __builtin_amdgcn_make_buffer_rsrc(sum, 0, sizeof *sum, 0x20000), 0, 0, 0);
#endif
}

int main() {
  int sum = 0, copies[8];
#pragma omp target teams num_teams(1) map(sum, copies)
  {
    add(&sum, 3);
#pragma omp parallel for
    for (int i = 0; i < 8; i++)
      copies[i] = i;
  }
  printf("%d\n", sum);
}
