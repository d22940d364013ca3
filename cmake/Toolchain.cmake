# Finds the LLVM release to build against, and defines how every target is compiled.

set(OFFLINK_LLVM_VERSION 19 CACHE STRING "Major release of the clang that will call offlink")
set(OFFLINK_LLVM_PREFIX "/usr/lib/llvm-${OFFLINK_LLVM_VERSION}" CACHE PATH "Where it is installed")
option(OFFLINK_STATIC_LLVM "Link LLVM's static libraries even if it has a shared one" OFF)
option(BUILD_TESTING "Build what the tests need" ON)
option(OFFLINK_ASSERTIONS "Assert the invariants of each plan" OFF)
option(OFFLINK_WERROR "Treat compiler warnings as errors" OFF)

find_package(LLVM REQUIRED CONFIG PATHS "${OFFLINK_LLVM_PREFIX}" NO_DEFAULT_PATH)
find_package(Threads REQUIRED)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree is laid out like an installation.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(OFFLINK_WRAPPER_DIR libexec/offlink)
set(OFFLINK_STUBS_DIR lib/offlink)
set(OFFLINK_DEFAULT_ROCM system-rocm)

add_library(offlink-llvm-headers INTERFACE)
target_include_directories(offlink-llvm-headers INTERFACE "${PROJECT_SOURCE_DIR}")
target_include_directories(offlink-llvm-headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(offlink-llvm-headers INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers -fno-exceptions $<$<BOOL:${OFFLINK_WERROR}>:-Werror>)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(offlink-llvm-headers INTERFACE -fno-rtti)
endif()

if(TARGET LLVM AND NOT OFFLINK_STATIC_LLVM)
  set(llvm_libraries LLVM)
else()
  llvm_map_components_to_libnames(llvm_libraries ${LLVM_TARGETS_TO_BUILD}
    FrontendOffloading InterfaceStub LTO ObjCopy Option Passes DebugInfoDWARF Symbolize)
  # lld needs it in the releases that have it.
  list(APPEND llvm_libraries $<TARGET_NAME_IF_EXISTS:LLVMDTLTO>)
  set(OFFLINK_LINKS_LLVM_STATICALLY ON)
endif()
add_library(offlink-llvm INTERFACE)
target_link_libraries(offlink-llvm INTERFACE offlink-llvm-headers ${llvm_libraries} Threads::Threads)

# LLVM's interface has standard types in it, so offlink needs the same C++ library. LLVMConfig.cmake
# does not say which that is, but the names of its symbols do.
block()
  if(OFFLINK_LINKS_LLVM_STATICALLY)
    get_target_property(library LLVMSupport LOCATION)
  else()
    get_target_property(library LLVM LOCATION)
    set(table --dynamic)
  endif()
  execute_process(COMMAND "${CMAKE_NM}" ${table} --defined-only "${library}"
    OUTPUT_VARIABLE symbols ERROR_QUIET)
  if(symbols MATCHES "_ZN4llvm[A-Za-z0-9_]*NSt3__1")
    message(STATUS "${library} uses libc++")
    target_compile_options(offlink-llvm-headers INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-stdlib=libc++>)
    target_link_options(offlink-llvm-headers INTERFACE -stdlib=libc++)
  endif()
endblock()
