# cmake -B build -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_PREFIX_PATH=<where offlink is installed>
cmake_minimum_required(VERSION 3.21)
project(Saxpy LANGUAGES CXX)

find_package(Offlink REQUIRED)

set(ARCH gfx90a CACHE STRING "The GPU to build for")
add_executable(saxpy main.cpp kernels.cpp)
target_compile_options(saxpy PRIVATE -O2 -fopenmp --offload-arch=${ARCH})
target_link_options(saxpy PRIVATE -O2 -fopenmp --offload-arch=${ARCH})
offlink_enable(saxpy)
