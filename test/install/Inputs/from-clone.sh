#!/bin/sh
# usage: from-clone.sh REPOSITORY
# Builds the repository's HEAD with the system's compiler, installs it twice, and removes the build.
set -eux
inputs=$(dirname "$0")
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cd "$place"

git clone --quiet "file://$1" clone
cmake -S clone -B clone/build -G Ninja -DCMAKE_BUILD_TYPE=None -DOFFLINK_WERROR=ON -DBUILD_TESTING=OFF
cmake --build clone/build --parallel "$(nproc)"
cmake --install clone/build --prefix "$place/installed"
cpack --config clone/build/CPackConfig.cmake -B "$place/package"
rm -rf clone

mv installed "moved here"
sh "$inputs/try-examples.sh" "$place/moved here"

dpkg-deb --field package/offlink_*.deb Depends | grep 'clang-19.*libllvm19.*libomp-19-dev.*libmimalloc'
apt-get install --simulate ./package/offlink_*.deb
dpkg-deb --extract package/offlink_*.deb root
sh "$inputs/try-examples.sh" "$place/root/usr"
