cmake_minimum_required(VERSION 3.25)
project(Offlink VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/LlvmFeatures.cmake)

add_subdirectory(common)
add_subdirectory(embedded)
add_subdirectory(device)
add_subdirectory(host)
add_subdirectory(wrapper)
add_subdirectory(runtime-stubs)
add_subdirectory(packaging)
add_subdirectory(test)
