add_library(offlink-workarounds STATIC
  Outcome.cpp
  Selection.cpp
  Stages.cpp
  Table.cpp
  backend/Bits.cpp
  backend/BranchEnds.cpp
  backend/ByteProducts.cpp
  backend/Carries.cpp
  backend/DivisionByMinusOne.cpp
  backend/Divisions.cpp
  backend/DotProductWords.cpp
  backend/DotProducts.cpp
  backend/DynamicAllocas.cpp
  backend/EveryBackEnd.cpp
  backend/Fences.cpp
  backend/FloatDivision.cpp
  backend/HalfRegisters.cpp
  backend/IndirectTailCalls.cpp
  backend/InfiniteFractions.cpp
  backend/InnerConditions.cpp
  backend/JoiningBlocks.cpp
  backend/LdsAliasScopes.cpp
  backend/LdsAlignment.cpp
  backend/LdsBehindPointers.cpp
  backend/LdsKernelId.cpp
  backend/LeadingZeros.cpp
  backend/LongBranches.cpp
  backend/MaskedMultiplyAdd.cpp
  backend/NarrowAtomics.cpp
  backend/NegativeZeroHalves.cpp
  backend/NegativeZeroProducts.cpp
  backend/OrFolding.cpp
  backend/OtherProcessors.cpp
  backend/OverflowingProducts.cpp
  backend/PackedLoads.cpp
  backend/ReplacedBuiltins.cpp
  backend/ShiftedHalves.cpp
  backend/SignBytes.cpp
  backend/StackCarries.cpp
  backend/SubtractionFromZero.cpp
  backend/UnreachedFunctions.cpp
  backend/UnsignedDistances.cpp
  backend/UnsignedDivision.cpp
  backend/WideUnsignedDivision.cpp
  clang/AlignedVariables.cpp
  clang/ByValueArguments.cpp
  clang/ConstructorRuntime.cpp
  clang/CopiedResults.cpp clang/CopiedVariables.cpp
  clang/FlatAddresses.cpp
  clang/Globalize.cpp
  clang/MainThreadsWave.cpp
  clang/NarrowShuffles.cpp
  clang/OrderedAccesses.cpp
  clang/PrivateReferences.cpp
  clang/RecursiveRegions.cpp
  clang/ReferencedPointers.cpp
  clang/RegionAccess.cpp
  clang/ReturnedObjects.cpp
  clang/SharedObjects.cpp
  clang/SharedParameters.cpp
  clang/StrayLocations.cpp
  clang/TaskCopies.cpp
  clang/TeamLastPrivate.cpp
  clang/UnionPadding.cpp
  clang/VariableNotes.cpp
  flang/OrderedLoops.cpp
  openmp-opt/AddedInputs.cpp
  openmp-opt/ArgumentMemory.cpp
  openmp-opt/Confinement.cpp
  openmp-opt/FunctionCopies.cpp
  openmp-opt/GuardBarriers.cpp
  openmp-opt/Guards.cpp
  openmp-opt/IndirectCalls.cpp
  openmp-opt/LargeVariables.cpp
  openmp-opt/LdsPadding.cpp
  openmp-opt/ManyStores.cpp
  openmp-opt/NullAddresses.cpp
  openmp-opt/Obstacles.cpp
  openmp-opt/PrivateStores.cpp
  openmp-opt/RecursiveVariables.cpp
  openmp-opt/RegionsInTasks.cpp
  openmp-opt/Screens.cpp
  openmp-opt/TailCalls.cpp
  openmp-opt/TargetWrites.cpp
  openmp-opt/ThreadLimits.cpp
  openmp-opt/UnguardedCopies.cpp
  openmp-opt/UnsharedVariables.cpp
  openmp-opt/UsersLoads.cpp
  openmp-opt/WorkersLoads.cpp
  runtime/LargeStacks.cpp
  runtime/LastIteration.cpp
  runtime/MapperCounts.cpp
  runtime/OverlappingMaps.cpp)
target_link_libraries(offlink-workarounds PUBLIC offlink-ir PRIVATE offlink-embedded)
set_target_properties(offlink-workarounds PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

# The files are many and small, and LLVM's headers take most of their time. So each folder's are
# compiled, and linted, as one.
set_target_properties(offlink-workarounds PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
get_target_property(sources offlink-workarounds SOURCES)
foreach(source IN LISTS sources)
  if(source MATCHES "^([a-z]+)[a-z-]*/")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${CMAKE_MATCH_1})
  endif()
endforeach()
