#!/bin/sh
# usage: try-installed.sh ANSWER
# Runs installed/bin/program without the build's files, and checks the run paths of what is installed.
set -eux
rm -rf out .libs ./*.so
timeout 60 offlink run installed/bin/program | grep -x "$1"
offlink inspect installed/lib/libtwice.so | grep gfx90a
! llvm-readelf -d installed/bin/program installed/lib/libtwice.so | grep -E 'PATH.*(\[:|::|:\]|\[\]|/out)'
