find_program(OFFLINK_CLANG clang REQUIRED NO_DEFAULT_PATH PATHS "${LLVM_TOOLS_BINARY_DIR}")

# The OpenMP runtime is one module, as its parts share each team's state.
set(runtime_parts Device Extensions Kernel Loops Parallel Reductions Routines Synchronisation Tasks
  TeamMemory)
list(TRANSFORM runtime_parts REPLACE ".+" "#include \"embedded/openmp/\\0.cpp\"\n")
string(JOIN "" runtime_source ${runtime_parts})
file(CONFIGURE OUTPUT OpenMPRuntime.cpp CONTENT "${runtime_source}")
file(GLOB runtime_files CONFIGURE_DEPENDS openmp/*)

# Compiles a source to bitcode, whose bytes Embedded.cpp includes as NAME.inc. The source is piped
# in, so that the checkout's path does not end up in users' programs.
function(embed_bitcode source)
  cmake_path(GET source STEM name)
  cmake_path(ABSOLUTE_PATH source)
  add_custom_command(OUTPUT ${name}.inc
    BYPRODUCTS ${name}.bc
    COMMAND "${OFFLINK_CLANG}" -O2 -Wall -Wextra "$<$<BOOL:${OFFLINK_WERROR}>:-Werror>" ${ARGN}
            -I "${PROJECT_SOURCE_DIR}" -I "${CMAKE_CURRENT_SOURCE_DIR}" -emit-llvm -c - -o ${name}.bc
            < "${source}"
    COMMAND "${CMAKE_COMMAND}" -DINPUT=${name}.bc -DOUTPUT=${name}.inc
            -P "${PROJECT_SOURCE_DIR}/cmake/ToLiteral.cmake"
    DEPENDS ${source} HostLaunch.h PrintBuffer.h PrintRecords.h device/New.h device/Support.h
            ../common/abi/EntryLayout.h ../common/abi/LocalStatic.h ${runtime_files}
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(offlink-embedded PRIVATE ${name}.inc)
endfunction()

add_library(offlink-embedded STATIC Embedded.cpp)
target_include_directories(offlink-embedded SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(offlink-embedded PUBLIC offlink-llvm-headers)
set_target_properties(offlink-embedded PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

embed_bitcode(HostHeap.c -x c -fPIC)
embed_bitcode(HostMaps.c -x c -fPIC -Os)
embed_bitcode(HostPrint.c -x c -fPIC)
embed_bitcode(OpenMPEntriesFirst.c -x c -fPIC)

set(for_device --target=amdgcn-amd-amdhsa -nogpulib -ffreestanding -fvisibility=hidden
  -Xclang -mcode-object-version=none)
foreach(name DeviceFarewell DeviceHeap DevicePrint DeviceSilence)
  embed_bitcode(device/${name}.c -x c ${for_device})
endforeach()

# Not freestanding, as that would keep it from being inlined into users' code.
set(for_runtime ${for_device})
list(REMOVE_ITEM for_runtime -ffreestanding)
embed_bitcode("${CMAKE_CURRENT_BINARY_DIR}/OpenMPRuntime.cpp" -x c++ ${for_runtime} -nostdlibinc
  -std=c++23 -fno-exceptions -fno-rtti -fconvergent-functions -fno-strict-aliasing)

# The support library.
foreach(name Abi AlignedNew Allocation Arithmetic Atomics ComplexMaths Failures Formatting HipHeap HipReport
             LibcReport Libstdcxx Maths OpenMPAllocators OpenMPError OpenMPLocks PlainNew Remainder Sanitizer Strings)
  embed_bitcode(device/${name}.cpp -x c++ ${for_device} -std=c++20 -fno-exceptions -fno-rtti
    -fconvergent-functions -ffp-contract=off -fsized-deallocation
    -fvisibility-global-new-delete=force-hidden)
  string(APPEND parts "{\"${name}\", llvm::StringLiteral::withInnerNUL(\n#include \"${name}.inc\"\n)},\n")
endforeach()
file(CONFIGURE OUTPUT SupportLibrary.inc CONTENT "${parts}")
