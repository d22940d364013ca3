#!/bin/sh
# usage: [CPU=...] [LINK=...] judge.sh sound|broken SOURCE FLAG...
#
# Assembles SOURCE to test.co, and fails unless `offlink verify` gives that verdict.
set -eu
verdict=$1 source=$2
shift 2
: "${CPU:=gfx90a}"
clang --target=amdgcn-amd-amdhsa -mcpu="$CPU" -mcode-object-version=5 -nogpulib \
  -DTARGET="amdgcn-amd-amdhsa--$CPU" -x assembler-with-cpp -I"$(dirname "$0")" -c "$source" -o test.o "$@"
# shellcheck disable=SC2086
ld.lld -shared test.o -o test.co ${LINK-}
status=0
offlink verify test.co >said 2>errors || status=$?
cat said
if [ "$verdict" = sound ]; then
  [ $status = 0 ] && [ "$(wc -l <said)" = 1 ]
else
  [ $status = 1 ] && grep -q 'not shown to be sound' errors
fi
