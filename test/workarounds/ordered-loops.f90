! The toolchain of LLVM 20 has no flang.
! UNSUPPORTED: llvm-20
! RUN: %{setup} && flang-new -O2 -fopenmp --offload-arch=gfx90a -nogpulib -c %s -o queue.o
! RUN: COMPILER_PATH=$(dirname %{wrapper}) flang-new -fopenmp --offload-arch=gfx90a queue.o \
! RUN:   %{openmp-libraries} %{skip} -o program
! RUN: %{run} ./program | FileCheck %s
! CHECK: 1 2 3 4 5 6 7 8

program appending
  integer :: used, item, items(8)
  used = 0
  items = 0
  !$omp target parallel do ordered map(tofrom: used, items)
  do item = 1, 8
    !$omp ordered
    used = used + 1
    items(used) = item
    !$omp end ordered
  end do
  print '(*(i0, :, 1x))', items
end program
