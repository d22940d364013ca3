add_library(offlink-host STATIC
  Audit.cpp
  Bundle.cpp
  DependencyFile.cpp
  DeviceImage.cpp
  DeviceLibraries.cpp
  FatBinary.cpp
  HostCodegen.cpp
  HostInputs.cpp
  HostLink.cpp
  HostObject.cpp
  LinkLine.cpp
  LinkerScript.cpp
  Registration.cpp
  Relocatable.cpp
  Selection.cpp
  Symbols.cpp
  TargetGroups.cpp
  TargetId.cpp
  UndefinedHints.cpp
  Workspace.cpp)
target_link_libraries(offlink-host PUBLIC offlink-llvm)
target_compile_definitions(offlink-host
  PUBLIC OFFLINK_LLVM_PREFIX="${OFFLINK_LLVM_PREFIX}"
  PRIVATE OFFLINK_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
target_precompile_headers(offlink-host PRIVATE
  <llvm/ADT/StringExtras.h> <llvm/IR/Module.h> <llvm/Object/ELF.h> <llvm/Support/FileSystem.h>
  <llvm/Support/MemoryBuffer.h> <llvm/TargetParser/Triple.h> <map> <set>)
