#!/bin/sh
# usage: try-examples.sh PREFIX
# Builds and runs the installed examples in each documented way, in the current folder.
set -eux
prefix=$1
PATH=$prefix/bin:/usr/bin:/bin
cp -r "$prefix/share/doc/offlink/examples" .

expect_offlink_made() {
  offlink run --stats "$1" >output 2>statistics
  grep ': correct$' output
  grep 'total: [1-9]' statistics
  # The stock wrapper would have left the cache empty.
  offlink cache | grep 'misses: *[1-9]'
  offlink cache clear
}

make -C examples/openmp
expect_offlink_made examples/openmp/saxpy
make -C examples/hip
expect_offlink_made examples/hip/reverse

cmake -S examples/openmp -B openmp -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_PREFIX_PATH="$prefix"
cmake --build openmp
expect_offlink_made openmp/saxpy
cmake -S examples/hip -B hip --toolchain "$prefix/share/offlink/toolchain.cmake"
cmake --build hip
expect_offlink_made hip/reverse

offlink-slurm --help | grep 'job array'
man --warnings -M "$prefix/share/man" offlink 2>&1 >manual | (! grep .)
grep 'offlink-report' manual
bash -c '. "$0"; COMP_WORDS=(offlink insp) COMP_CWORD=1; _offlink offlink insp offlink; echo "${COMPREPLY[@]}"' \
  "$prefix/share/bash-completion/completions/offlink" | grep -x inspect
rm -r examples openmp hip
