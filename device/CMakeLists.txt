find_library(OFFLINK_LLD_ELF lldELF REQUIRED NO_DEFAULT_PATH PATHS "${LLVM_LIBRARY_DIR}")
find_library(OFFLINK_LLD_COMMON lldCommon REQUIRED NO_DEFAULT_PATH PATHS "${LLVM_LIBRARY_DIR}")
find_package(ZLIB REQUIRED)
find_library(OFFLINK_ZSTD zstd REQUIRED)
# As targets that depend on LLVM, lld's archives stand before LLVM's on a link line.
add_library(lld-common STATIC IMPORTED)
set_target_properties(lld-common PROPERTIES IMPORTED_LOCATION "${OFFLINK_LLD_COMMON}"
  INTERFACE_LINK_LIBRARIES offlink-llvm)
add_library(lld-elf STATIC IMPORTED)
set_target_properties(lld-elf PROPERTIES IMPORTED_LOCATION "${OFFLINK_LLD_ELF}"
  INTERFACE_LINK_LIBRARIES "lld-common;ZLIB::ZLIB;${OFFLINK_ZSTD}")

add_library(offlink-device STATIC
  DeviceLink.cpp
  RunJob.cpp
  compile/Assemble.cpp
  compile/CodeGen.cpp
  compile/Compiler.cpp
  compile/DeadScopes.cpp
  compile/Diagnostics.cpp
  compile/Hoisting.cpp
  compile/Interfaces.cpp
  compile/KernelFacts.cpp
  compile/LdsLowering.cpp
  compile/LlvmOptions.cpp
  compile/LoadPiece.cpp
  compile/Optimize.cpp
  compile/PassGate.cpp
  compile/QueryArguments.cpp
  compile/Registers.cpp compile/SmallHelpers.cpp
  compile/WholeImage.cpp
  cut/DebugTypes.cpp
  cut/HideLines.cpp
  cut/LocationTexts.cpp
  cut/Piece.cpp
  cut/Placeholders.cpp
  cut/Recipes.cpp
  cut/Renaming.cpp
  cut/Source.cpp
  cut/UseOrder.cpp
  explain/Failures.cpp
  explain/Recompiles.cpp
  explain/Records.cpp
  index/Functions.cpp
  index/Inlining.cpp
  index/Namesakes.cpp
  index/OpenMPRuntime.cpp
  index/Resolve.cpp
  index/SourceLines.cpp
  index/Summary.cpp
  index/Unsliceable.cpp
  index/Uses.cpp
  index/WaveSizes.cpp
  link/Budgets.cpp
  link/CodeObject.cpp
  link/ElfEditor.cpp
  link/KernelRecords.cpp
  link/LinkImage.cpp
  link/Lld.cpp
  link/RestoreLines.cpp
  link/ToolchainLink.cpp
  openmp/Barriers.cpp
  openmp/Collapse.cpp
  openmp/Fusion.cpp
  openmp/GlobalPointers.cpp
  openmp/Lean.cpp
  openmp/LoopProgress.cpp
  openmp/ReadVariables.cpp
  openmp/Reductions.cpp
  openmp/RegionCalls.cpp
  openmp/RuntimeFacts.cpp
  openmp/RuntimePruning.cpp
  openmp/StaticLoop.cpp
  openmp/UnitChunks.cpp
  plan/Costs.cpp
  plan/Invariants.cpp
  plan/LdsLayout.cpp
  plan/Members.cpp
  plan/Plan.cpp
  plan/PlanOptions.cpp
  plan/Sharing.cpp
  plan/SliceNames.cpp
  prepare/LaneTurns.cpp
  prepare/LibraryCalls.cpp
  prepare/LocalStatics.cpp
  prepare/Prepare.cpp
  prepare/Sections.cpp
  replan/Replanner.cpp
  replan/Round.cpp
  schedule/Cache.cpp
  schedule/CacheFolder.cpp
  schedule/CompileSlices.cpp
  schedule/Cores.cpp
  schedule/CutPieces.cpp
  schedule/Distributor.cpp
  schedule/IndexInputs.cpp
  schedule/JobFile.cpp
  schedule/Jobserver.cpp
  schedule/Keys.cpp
  schedule/MachineCores.cpp
  schedule/WorkerProcess.cpp
  schedule/Workers.cpp
  support/Digest.cpp
  support/RunPasses.cpp
  verify/AddressSites.cpp
  verify/CallGraph.cpp
  verify/CodeRules.cpp
  verify/ControlFlow.cpp
  verify/DataMap.cpp
  verify/Decoder.cpp
  verify/DescriptorRules.cpp
  verify/Follow.cpp
  verify/Image.cpp
  verify/KernelInputs.cpp
  verify/LoaderRules.cpp
  verify/Machine.cpp
  verify/MachineAccesses.cpp
  verify/MachineCalls.cpp
  verify/Opcodes.cpp
  verify/Reach.cpp
  verify/State.cpp
  verify/Summaries.cpp
  verify/Values.cpp
  verify/Verify.cpp)
target_link_libraries(offlink-device PRIVATE lld-elf PUBLIC offlink-workarounds offlink-common)
if(OFFLINK_ASSERTIONS)
  # Only here, as some of LLVM's classes differ with NDEBUG from those in its library.
  set_source_files_properties(plan/Plan.cpp PROPERTIES COMPILE_OPTIONS -UNDEBUG SKIP_PRECOMPILE_HEADERS ON)
endif()
# The cache's keys hold the program's build ID.
target_link_options(offlink-device INTERFACE LINKER:--build-id)
target_precompile_headers(offlink-device PRIVATE
  <llvm/ADT/StringExtras.h> <llvm/IR/IRBuilder.h> <llvm/IR/Module.h> <llvm/Object/ELF.h>
  <llvm/Support/FileSystem.h> <llvm/Target/TargetMachine.h> <map> <mutex>)
