find_program(OFFLINK_TABLEGEN llvm-tblgen REQUIRED NO_DEFAULT_PATH PATHS "${LLVM_TOOLS_BINARY_DIR}")
add_custom_command(OUTPUT Options.inc
  COMMAND "${OFFLINK_TABLEGEN}" -gen-opt-parser-defs -I "${LLVM_INCLUDE_DIR}"
          "${CMAKE_CURRENT_SOURCE_DIR}/Options.td" -o Options.inc
  DEPENDS Options.td
  VERBATIM)

# What both programs are made of.
add_library(offlink-wrapper STATIC
  CompileStep.cpp
  Console.cpp
  DeviceFlags.cpp
  DevicePlan.cpp
  EnvironmentFlags.cpp
  Link.cpp
  OldDriver.cpp
  OptionTable.cpp
  Options.cpp
  Options.inc
  Process.cpp
  Reproducer.cpp
  Trace.cpp)
target_include_directories(offlink-wrapper SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(offlink-wrapper PUBLIC OFFLINK_VERSION="${PROJECT_VERSION}")
target_link_libraries(offlink-wrapper PUBLIC offlink-host offlink-device)
target_precompile_headers(offlink-wrapper PRIVATE
  <llvm/ADT/StringExtras.h> <llvm/Support/Error.h> <llvm/Support/FileSystem.h>
  <llvm/Support/MemoryBuffer.h> <llvm/TargetParser/Triple.h> <map> <set>)
add_subdirectory(report)
add_subdirectory(tools)

add_executable(clang-linker-wrapper WrapperMain.cpp)
# LLVM spends a tenth of its time in glibc's allocator, and more with threads.
find_package(mimalloc REQUIRED)
target_link_libraries(clang-linker-wrapper PRIVATE mimalloc offlink-wrapper)
# Pass plugins take LLVM from the program, if it is not in a shared library.
set_target_properties(clang-linker-wrapper PROPERTIES
  ENABLE_EXPORTS "${OFFLINK_LINKS_LLVM_STATICALLY}"
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${OFFLINK_WRAPPER_DIR}")

add_executable(offlink CacheCommand.cpp OfflinkMain.cpp RunCommand.cpp)
target_link_libraries(offlink PRIVATE offlink-wrapper)

set_target_properties(clang-linker-wrapper offlink PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS clang-linker-wrapper DESTINATION "${OFFLINK_WRAPPER_DIR}")
# Under this name it stands in for the old HIP driver's device linker.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${OFFLINK_WRAPPER_DIR}")
file(CREATE_LINK clang-linker-wrapper "${PROJECT_BINARY_DIR}/${OFFLINK_WRAPPER_DIR}/lld" SYMBOLIC)
install(FILES "${PROJECT_BINARY_DIR}/${OFFLINK_WRAPPER_DIR}/lld" DESTINATION "${OFFLINK_WRAPPER_DIR}")
install(TARGETS offlink DESTINATION bin)

# It must start quickly, so it takes only constants from LLVM's headers.
add_executable(clang-offload-bundler BundlerMain.cpp)
target_link_libraries(clang-offload-bundler PRIVATE offlink-llvm-headers)
target_compile_definitions(clang-offload-bundler PRIVATE OFFLINK_LLVM_PREFIX="${OFFLINK_LLVM_PREFIX}"
  LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING=1)
set_target_properties(clang-offload-bundler PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${OFFLINK_WRAPPER_DIR}")
install(TARGETS clang-offload-bundler DESTINATION "${OFFLINK_WRAPPER_DIR}")

configure_file(slurm/offlink-slurm.py "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/offlink-slurm" COPYONLY)
install(PROGRAMS "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/offlink-slurm" DESTINATION bin)
