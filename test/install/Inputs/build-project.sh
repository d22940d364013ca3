#!/bin/sh
# usage: build-project.sh DESTINATION COMPILER_FLAG LINKER
# Builds the CMake project in project/, always in the same folder, and installs it.
set -eu
rm -rf out "$1"
CXX="clang++ $2" CXXFLAGS="-O2 -g" LDFLAGS="-fuse-ld=$3" cmake -S project -B out -G Ninja
cmake --build out
cmake --install out --prefix "$PWD/$1"
