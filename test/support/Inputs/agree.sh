#!/bin/sh
# usage: agree.sh EXECUTION_INPUTS -BWRAPPER HIP_DRIVER OPENMP_DRIVER FLAG...
# The folder's program must print on the device what it prints on the host.
set -eu
inputs=$1 offlink=$2 hip=$3 openmp=$4
shift 4
set -- -std=c++20 -fno-builtin -w -I"$inputs" "$@"
[ -e expected ] || { clang++ "$@" ./*.cpp -latomic -o host && ./host >expected; }
export WAYS=sliced SEPARATE=1
for driver in "$hip -x hip -mcode-object-version=5" "$openmp -latomic"; do
  # shellcheck disable=SC2086 # The driver comes with its flags.
  sh "$inputs/three-ways.sh" "$offlink" $driver "$@"
done
