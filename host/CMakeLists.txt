add_library(offlink-host STATIC
  LinkerKind.cpp
  Workspace.cpp
  inputs/FindInputs.cpp
  inputs/HostObject.cpp
  inputs/InputFiles.cpp
  inputs/LinkLine.cpp
  inputs/LinkerScript.cpp
  inputs/LinkerTrace.cpp
  inputs/Selection.cpp
  output/DependencyFile.cpp
  output/FatBinary.cpp
  output/HipRegistration.cpp
  output/HostCodegen.cpp
  output/HostLink.cpp
  output/LargeImages.cpp
  output/LaunchHooks.cpp
  output/OpenMPRegistration.cpp
  output/Registration.cpp
  output/Relocatable.cpp
  output/RunPath.cpp
  targets/Audit.cpp
  targets/CheckRelease.cpp
  targets/DeviceLibraries.cpp
  targets/DevicePrinting.cpp
  targets/OpenMPRuntime.cpp
  targets/Rocm.cpp
  targets/SupportLibrary.cpp
  targets/TargetGroups.cpp
  targets/UndefinedHints.cpp)
target_link_libraries(offlink-host PUBLIC offlink-common PRIVATE offlink-embedded offlink-workarounds)
target_compile_definitions(offlink-host
  PUBLIC OFFLINK_LLVM_PREFIX="${OFFLINK_LLVM_PREFIX}"
  PRIVATE OFFLINK_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
target_precompile_headers(offlink-host PRIVATE
  <llvm/ADT/StringExtras.h> <llvm/IR/Module.h> <llvm/Object/ELF.h> <llvm/Support/FileSystem.h>
  <llvm/Support/MemoryBuffer.h> <llvm/TargetParser/Triple.h> <map> <set>)
