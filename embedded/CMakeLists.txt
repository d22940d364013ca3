find_program(OFFLINK_CLANG clang REQUIRED NO_DEFAULT_PATH PATHS "${LLVM_TOOLS_BINARY_DIR}")

# Compiles NAME.c to bitcode, whose bytes Embedded.cpp includes as NAME.inc. The source is piped
# in, so that the checkout's path does not end up in users' programs.
function(embed_bitcode name)
  add_custom_command(OUTPUT ${name}.inc
    BYPRODUCTS ${name}.bc
    COMMAND "${OFFLINK_CLANG}" -O2 -Wall -Wextra "$<$<BOOL:${OFFLINK_WERROR}>:-Werror>" ${ARGN}
            -I "${PROJECT_SOURCE_DIR}" -I "${CMAKE_CURRENT_SOURCE_DIR}" -emit-llvm -c -x c - -o ${name}.bc
            < "${CMAKE_CURRENT_SOURCE_DIR}/${name}.c"
    COMMAND "${CMAKE_COMMAND}" -DINPUT=${name}.bc -DOUTPUT=${name}.inc
            -P "${PROJECT_SOURCE_DIR}/cmake/ToLiteral.cmake"
    DEPENDS ${name}.c PrintBuffer.h PrintRecords.h ../common/abi/EntryLayout.h
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

foreach(name DeviceFarewell DeviceHeap DevicePrint DeviceSilence)
  embed_bitcode(${name} --target=amdgcn-amd-amdhsa -nogpulib -ffreestanding -fvisibility=hidden
    -Xclang -mcode-object-version=none)
endforeach()
embed_bitcode(HostPrint -fPIC)
embed_bitcode(OpenMPEntriesFirst -fPIC)

add_library(offlink-embedded STATIC
  Embedded.cpp DeviceFarewell.inc DeviceHeap.inc DevicePrint.inc DeviceSilence.inc HostPrint.inc OpenMPEntriesFirst.inc)
target_include_directories(offlink-embedded SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(offlink-embedded PUBLIC offlink-llvm)
