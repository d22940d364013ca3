#!/bin/sh
# usage: [LINKERS=...] each-linker.sh EXPECTED LINK_COMMAND...
# Links with each host linker, and compares what the program prints, on one line, with EXPECTED.
set -eu
expected=$1
shift
for linker in ${LINKERS:-bfd gold lld mold}; do
  "$@" -fuse-ld="$linker" -o "with-$linker"
  printed=$(offlink run "./with-$linker" | xargs)
  if [ "$printed" != "$expected" ]; then
    echo "with $linker: printed '$printed', expected '$expected'" >&2
    exit 1
  fi
done
