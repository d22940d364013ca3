#!/bin/sh
# usage: [WAYS=...] [HIP6=PREFIX] [MAY_REPLAN=1] [ONLY_SLICED=1] [NO_STOCK=1] [RUN_FLAGS=...]
#        [PLUGIN_FLAGS=...] three-ways.sh -BWRAPPER DRIVER FLAGS...
#
# Compiles the folder's .cpp files, and links them sliced, whole, and with the stock wrapper. A way
# that is a number slices by that seed's thresholds, and `general` makes no kernel lean.
# Each program must link without a replan, launch
# kernels and print exactly the file `expected`. With HIP6, a HIP program is also linked against
# that installation of AMD's runtime, and runs on it. Unless SEPARATE is set, a HIP program is also
# compiled as one file without -fgpu-rdc, by the pass plugin; LOCAL is a name that several files define.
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

ways=${WAYS-stock whole sliced 1}
[ -z "${NO_STOCK:-}" ] || ways=${ways#stock}
plugin=plugin
[ -z "${SEPARATE:-}" ] || plugin=
# The stock wrapper crashes on -O0, and -x would take the objects for sources.
for flag; do
  shift
  case $flag in
  -O0) plugin= && ways=${ways% plugin} ;;
  -x) ;;
  hip) set -- "$@" -lamdhip64 && ways="$ways ${HIP6:+hip6} $plugin" ;;
  *) set -- "$@" "$flag" ;;
  esac
done

[ -z "${ONLY_SLICED:-}" ] || ways=sliced
for way in $ways; do
  runtime=
  case $way in
  stock) "$@" ./*.cpp.o -o "$way" ;;
  whole) "$@" ./*.cpp.o -o "$way" "$offlink" -Wl,--offlink-split=none ;;
  sliced) "$@" ./*.cpp.o -o "$way" "$offlink" -Xoffload-linker --wrapper-verbose ;;
  general) "$@" ./*.cpp.o -o "$way" "$offlink" -Wl,--offlink-no-lean-kernels ;;
  hip6)
    runtime=--system-hip
    "$@" ./*.cpp.o -o "$way" "$offlink" -L"$HIP6/lib" -Wl,-rpath,"$HIP6/lib",--allow-shlib-undefined
    ;;
  plugin)
    find . -name '*.h' -exec sed -i '1s/^/#pragma once\n/' {} +
    for source in *.cpp; do
      printf '#define %s %s\n#include "%s"\n' "${LOCAL:-NO_NAME}" "in_${source%.cpp}" "$source"
      printf '#undef %s\n' "${LOCAL:-NO_NAME}"
    done >all.hip
    # shellcheck disable=SC2086 # There may be several flags.
    OFFLINK_FLAGS=--wrapper-verbose "$@" ${PLUGIN_FLAGS:-} -fno-gpu-rdc -DOFFLINK_SMALL_FILES -DOFFLINK_PLAN_SEED="${PLUGIN_SEED:-0}" \
      --no-offload-new-driver --config="${offlink#-B}/../../share/offlink/compile.cfg" all.hip -o "$way"
    ;;
  *) "$@" ./*.cpp.o -o "$way" "$offlink" -Wl,--wrapper-verbose,--offlink-plan-seed="$way" ;;
  esac 2>"$way.log" || fail "the $way link failed: $(cat "$way.log")"
  [ -n "${MAY_REPLAN:-}" ] || ! grep ' replanned: ' "$way.log" >&2 || fail "the $way link needed a replan"
  ! grep 'clang optimises' "$way.log" >&2 || fail "the plugin left the file to clang"
  # shellcheck disable=SC2086 # There may be several flags.
  timeout 120 offlink run --stats ${RUN_FLAGS:-} $runtime "./$way" >"$way.out" 2>"$way.err" ||
    fail "the $way program failed: $(cat "$way.err")"
  grep -q 'total: [1-9]' "$way.err" || fail "the $way program launched no kernel"
  diff -u expected "$way.out" >&2 || fail "the $way program gave a wrong answer"
done
