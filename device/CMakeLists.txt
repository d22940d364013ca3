find_library(OFFLINK_LLD_ELF lldELF REQUIRED NO_DEFAULT_PATH PATHS "${LLVM_LIBRARY_DIR}")
find_library(OFFLINK_LLD_COMMON lldCommon REQUIRED NO_DEFAULT_PATH PATHS "${LLVM_LIBRARY_DIR}")
find_package(ZLIB REQUIRED)
find_library(OFFLINK_ZSTD zstd REQUIRED)

add_library(offlink-device STATIC
  DeviceLink.cpp
  compile/Assemble.cpp
  compile/CodeGen.cpp
  compile/CompileSlices.cpp
  compile/Compiler.cpp
  compile/Diagnostics.cpp
  compile/Distributor.cpp
  compile/Interfaces.cpp
  compile/JobFile.cpp
  compile/KernelFacts.cpp
  compile/LdsLowering.cpp
  compile/LlvmOptions.cpp
  compile/Optimize.cpp
  compile/Piece.cpp
  compile/PieceStore.cpp
  compile/Recipes.cpp
  compile/Registers.cpp
  compile/RuntimeFacts.cpp
  compile/RuntimePruning.cpp
  explain/Explain.cpp
  index/IndexInputs.cpp
  index/Resolve.cpp
  index/SourceLines.cpp
  index/Summary.cpp
  index/Uses.cpp
  link/Budgets.cpp
  link/CodeObject.cpp
  link/ElfEditor.cpp
  link/KernelRecords.cpp
  link/ToolchainLink.cpp
  plan/LdsLayout.cpp
  plan/Members.cpp
  plan/Plan.cpp
  plan/Sharing.cpp
  support/Cache.cpp
  support/Components.cpp
  support/CrashGuard.cpp
  support/Digest.cpp
  support/Interrupts.cpp
  support/Jobserver.cpp
  support/Workers.cpp)
target_link_libraries(offlink-device
  PRIVATE "${OFFLINK_LLD_ELF}" "${OFFLINK_LLD_COMMON}" ZLIB::ZLIB "${OFFLINK_ZSTD}"
  PUBLIC offlink-common)
# The cache's keys hold the program's build ID.
target_link_options(offlink-device INTERFACE LINKER:--build-id)
target_precompile_headers(offlink-device PRIVATE
  <llvm/ADT/StringExtras.h> <llvm/IR/IRBuilder.h> <llvm/IR/Module.h> <llvm/Object/ELF.h>
  <llvm/Support/FileSystem.h> <llvm/Target/TargetMachine.h> <map> <mutex>)
