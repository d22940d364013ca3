#!/bin/sh
# usage: install-twice.sh BUILD_FOLDER
# Installs a build by CMake and from its .deb, and tries the examples with each.
set -eux
inputs=$(dirname "$0")
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cd "$place"

cmake --install "$1" --prefix "$place/installed"
cpack --config "$1/CPackConfig.cmake" -B "$place/package"
# What is installed must outlive the build.
grep -rlF "$1/" installed && exit 1

mv installed "moved here"
sh "$inputs/try-examples.sh" "$place/moved here"

dpkg-deb --field package/offlink_*.deb Depends | grep 'clang-19.*libllvm19.*libomp-19-dev.*libmimalloc'
apt-get install --simulate ./package/offlink_*.deb
dpkg-deb --extract package/offlink_*.deb root
sh "$inputs/try-examples.sh" "$place/root/usr"
