#!/bin/sh
# usage: [WAYS=...] [RUN_FLAGS=...] three-ways.sh -BWRAPPER DRIVER FLAGS...
#
# Compiles the folder's .cpp files, and links them sliced, whole, and with the stock wrapper. A way
# that is a number slices by that seed's thresholds. Each program must link without a replan, launch
# kernels and print exactly the file `expected`.
set -eu
offlink=$1
shift

fail() {
  echo "three-ways.sh: $1" >&2
  exit 1
}

for source in *.cpp; do
  "$@" -c "$source" -o "$source.o"
done

# The stock wrapper crashes on -O0, and -x would take the objects for sources.
for flag; do
  shift
  case $flag in
  -O0 | -x) ;;
  hip) set -- "$@" -lamdhip64 ;;
  *) set -- "$@" "$flag" ;;
  esac
done

for way in ${WAYS:-stock whole sliced 1}; do
  case $way in
  stock) "$@" ./*.cpp.o -o "$way" ;;
  whole) "$@" ./*.cpp.o -o "$way" "$offlink" -Wl,--offlink-split=none ;;
  sliced) "$@" ./*.cpp.o -o "$way" "$offlink" -Xoffload-linker --wrapper-verbose ;;
  *) "$@" ./*.cpp.o -o "$way" "$offlink" -Wl,--wrapper-verbose,--offlink-plan-seed="$way" ;;
  esac 2>"$way.log" || fail "the $way link failed: $(cat "$way.log")"
  ! grep ' replanned: ' "$way.log" >&2 || fail "the $way link needed a replan"
  timeout 120 offlink run --stats ${RUN_FLAGS:+"$RUN_FLAGS"} "./$way" >"$way.out" 2>"$way.err" ||
    fail "the $way program failed: $(cat "$way.err")"
  grep -q 'total: [1-9]' "$way.err" || fail "the $way program launched no kernel"
  diff -u expected "$way.out" >&2 || fail "the $way program gave a wrong answer"
done
