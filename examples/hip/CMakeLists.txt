# cmake -B build --toolchain <where offlink is installed>/share/offlink/toolchain.cmake
cmake_minimum_required(VERSION 3.21)
set(CMAKE_HIP_ARCHITECTURES gfx90a CACHE STRING "The GPUs to build for")
project(Reverse LANGUAGES HIP)

find_package(Offlink REQUIRED)

add_executable(reverse main.hip polynomial.hip)
target_compile_options(reverse PRIVATE -O2 -fgpu-rdc)
target_link_options(reverse PRIVATE -O2 -fgpu-rdc)
offlink_enable(reverse)
