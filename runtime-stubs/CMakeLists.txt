# The stand-in runtimes that `offlink run` puts ahead of the system's. They judge the linker, so
# they use none of its code.

find_path(OFFLINK_HSA_INCLUDE_DIR hsa/hsa_ext_amd.h REQUIRED HINTS /opt/rocm/include)
find_path(OFFLINK_HIP_INCLUDE_DIR hip/hip_runtime_api.h REQUIRED HINTS /opt/rocm/include)

set(stubs_dir "${PROJECT_BINARY_DIR}/${OFFLINK_STUBS_DIR}")

function(add_stand_in name)
  add_library(${name} SHARED ${ARGN})
  # The GPU comes first, so that all share its copy of a static LLVM.
  if(NOT name STREQUAL offlink-gpu)
    target_link_libraries(${name} PRIVATE offlink-gpu)
  endif()
  target_link_libraries(${name} PRIVATE offlink-llvm)
  target_include_directories(${name} SYSTEM PRIVATE "${OFFLINK_HSA_INCLUDE_DIR}")
  # Kernels may run during exit, after libomptarget has closed the library.
  target_link_options(${name} PRIVATE LINKER:-z,nodelete LINKER:-z,defs)
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${stubs_dir}"
    VISIBILITY_INLINES_HIDDEN ON
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN;$ORIGIN/..;${LLVM_LIBRARY_DIR}")
  install(TARGETS ${name} LIBRARY DESTINATION "${OFFLINK_STUBS_DIR}")
endfunction()

function(export_by_script name script)
  set(script "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
  target_link_options(${name} PRIVATE "-Wl,--version-script=${script}")
  set_target_properties(${name} PROPERTIES LINK_DEPENDS "${script}")
endfunction()

function(add_symlink link destination)
  cmake_path(GET link PARENT_PATH folder)
  file(MAKE_DIRECTORY "${stubs_dir}/${folder}")
  file(CREATE_LINK "${destination}" "${stubs_dir}/${link}" SYMBOLIC)
  install(FILES "${stubs_dir}/${link}" DESTINATION "${OFFLINK_STUBS_DIR}/${folder}")
endfunction()

add_stand_in(offlink-gpu
  gpu/Bundle.cpp
  gpu/Gpu.cpp
  gpu/Image.cpp
  gpu/LoadedImages.cpp
  gpu/Metadata.cpp
  gpu/Statistics.cpp
  gpu/Target.cpp
  gpu/TargetId.cpp
  interpreter/Addressing.cpp
  interpreter/Atomics.cpp
  interpreter/Code.cpp
  interpreter/Control.cpp
  interpreter/CrossLane.cpp
  interpreter/Describe.cpp
  interpreter/Dispatch.cpp
  interpreter/Dpp.cpp
  interpreter/Indexing.cpp
  interpreter/Launch.cpp
  interpreter/Matrix.cpp
  interpreter/Memory.cpp
  interpreter/MemoryInstructions.cpp
  interpreter/MemorySyntax.cpp
  interpreter/Scalar.cpp
  interpreter/SmallFloats.cpp
  interpreter/SourceMap.cpp
  interpreter/Syntax.cpp
  interpreter/Vector.cpp
  interpreter/VectorFloat.cpp
  interpreter/VectorInstruction.cpp
  interpreter/VectorInteger.cpp
  interpreter/VectorTable.cpp
  interpreter/Wave.cpp
  interpreter/WaveMatrix.cpp
  sanitizer/Clock.cpp
  sanitizer/DeviceShadow.cpp
  sanitizer/Effects.cpp
  sanitizer/Idioms.cpp
  sanitizer/Ordering.cpp
  sanitizer/Outstanding.cpp
  sanitizer/Races.cpp
  sanitizer/Reports.cpp
  sanitizer/Sanitizer.cpp
  sanitizer/Twin.cpp
  sanitizer/WatchedAccess.cpp
  sanitizer/WatchedWave.cpp)
# A fused multiply-add rounds differently, so only an instruction that asks for one may get one.
target_compile_options(offlink-gpu PRIVATE -ffp-contract=off -fno-math-errno)
target_link_options(offlink-gpu PRIVATE LINKER:-Bsymbolic-functions)
export_by_script(offlink-gpu gpu/exports.map)

add_stand_in(hsa-runtime64 hsa/Agents.cpp hsa/Executables.cpp hsa/Pools.cpp hsa/Queues.cpp
  hsa/Signal.cpp hsa/Unsupported.cpp)
set_target_properties(hsa-runtime64 PROPERTIES SOVERSION 1)
export_by_script(hsa-runtime64 hsa/exports.map)

add_stand_in(amdhip64 hip/DeviceApi.cpp hip/HostServices.cpp hip/KernelApi.cpp
  hip/Launcher.cpp hip/MemoryApi.cpp hip/Printf.cpp hip/Runtime.cpp hip/StreamApi.cpp)
target_include_directories(amdhip64 SYSTEM PRIVATE "${OFFLINK_HIP_INCLUDE_DIR}")
target_compile_definitions(amdhip64 PRIVATE __HIP_PLATFORM_AMD__)
# It stands in for the release whose headers it is compiled with.
file(STRINGS "${OFFLINK_HIP_INCLUDE_DIR}/hip/hip_version.h" hip_major REGEX "define HIP_VERSION_MAJOR")
string(REGEX MATCH "[0-9]+" hip_major "${hip_major}")
set_target_properties(amdhip64 PROPERTIES SOVERSION ${hip_major})
export_by_script(amdhip64 hip/exports.map)

if(hip_major LESS 6)
  add_stand_in(amdhip64-6 hip/Hip6.cpp)
  target_link_libraries(amdhip64-6 PRIVATE amdhip64 ${CMAKE_DL_LIBS})
  target_include_directories(amdhip64-6 SYSTEM PRIVATE "${OFFLINK_HIP_INCLUDE_DIR}")
  target_compile_definitions(amdhip64-6 PRIVATE __HIP_PLATFORM_AMD__)
  set_target_properties(amdhip64-6 PROPERTIES OUTPUT_NAME amdhip64 SUFFIX .so.6)
  export_by_script(amdhip64-6 hip/exports.map)
endif()

# For `offlink run --system-hip`: a folder in which only HSA is found.
add_symlink(hsa-only/libhsa-runtime64.so ../libhsa-runtime64.so.1)
add_symlink(hsa-only/libhsa-runtime64.so.1 ../libhsa-runtime64.so.1)
