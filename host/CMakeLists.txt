find_program(OFFLINK_CLANG clang REQUIRED NO_DEFAULT_PATH PATHS "${LLVM_TOOLS_BINARY_DIR}")

# Compiles embedded/NAME.c to bitcode, whose bytes Embedded.cpp includes as NAME.inc.
function(embed_bitcode name)
  set(folder "${CMAKE_CURRENT_SOURCE_DIR}/embedded")
  add_custom_command(OUTPUT ${name}.inc
    BYPRODUCTS ${name}.bc
    COMMAND "${OFFLINK_CLANG}" -O2 -Wall -Wextra "$<$<BOOL:${OFFLINK_WERROR}>:-Werror>" ${ARGN}
            -emit-llvm -c "${folder}/${name}.c" -o ${name}.bc
    COMMAND "${CMAKE_COMMAND}" -DINPUT=${name}.bc -DOUTPUT=${name}.inc -P "${folder}/ToLiteral.cmake"
    DEPENDS embedded/${name}.c embedded/PrintBuffer.h
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

foreach(name DevicePrint DeviceSilence)
  embed_bitcode(${name} --target=amdgcn-amd-amdhsa -nogpulib -ffreestanding -fvisibility=hidden
    -Xclang -mcode-object-version=none)
endforeach()
embed_bitcode(HostPrint -fPIC)
embed_bitcode(OpenMPEntriesFirst -fPIC)

add_library(offlink-host STATIC
  Audit.cpp
  Bundle.cpp
  DependencyFile.cpp
  DeviceImage.cpp
  DeviceLibraries.cpp
  DevicePrinting.cpp
  Embedded.cpp
  FatBinary.cpp
  HostCodegen.cpp
  HostInputs.cpp
  HostLink.cpp
  HostObject.cpp
  LargeImages.cpp
  LinkLine.cpp
  LinkerScript.cpp
  Registration.cpp
  Relocatable.cpp
  Selection.cpp
  Symbols.cpp
  TargetGroups.cpp
  UndefinedHints.cpp
  Workspace.cpp
  DevicePrint.inc
  DeviceSilence.inc
  HostPrint.inc
  OpenMPEntriesFirst.inc)
target_include_directories(offlink-host SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(offlink-host PUBLIC offlink-common)
target_compile_definitions(offlink-host
  PUBLIC OFFLINK_LLVM_PREFIX="${OFFLINK_LLVM_PREFIX}"
  PRIVATE OFFLINK_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
target_precompile_headers(offlink-host PRIVATE
  <llvm/ADT/StringExtras.h> <llvm/IR/Module.h> <llvm/Object/ELF.h> <llvm/Support/FileSystem.h>
  <llvm/Support/MemoryBuffer.h> <llvm/TargetParser/Triple.h> <map> <set>)
add_subdirectory(package)
