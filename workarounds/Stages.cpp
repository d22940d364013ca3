#include "workarounds/Stages.h"

#include "common/LlvmFlags.h"
#include "common/abi/OpenMP.h"
#include "workarounds/Table.h"
#include "workarounds/backend/EveryBackEnd.h"
#include "workarounds/backend/Repairs.h"
#include "workarounds/clang/Repairs.h"
#include "workarounds/flang/Repairs.h"
#include "workarounds/openmp-opt/Guards.h"
#include "workarounds/openmp-opt/Repairs.h"
#include "workarounds/runtime/LastIteration.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

struct Flag {
  bool isWanted;
  StringRef name;
  bool value;
};

Error withFlags(ArrayRef<Flag> flags, function_ref<Error()> step) {
  if (flags.empty())
    return step();
  auto rest = [&] { return withFlags(flags.drop_front(), step); };
  return flags.front().isWanted ? withFlag(flags.front().name, flags.front().value, rest) : rest();
}

} // namespace

Error repairInput(const Selection &selection, Module &input) {
  constexpr Repair repairs[] = {
      {Id::OtherProcessors, dropCodeForOtherProcessors},
      {Id::StrayLocations, dropStrayLocations},
      {Id::PrivateReferences, enlargePrivateReferences},
      {Id::SharedParameters, letSharedVariablesAlias},
      {Id::OrderedAccesses, keepOrderedIterationsApart},
      {Id::NarrowShuffles, narrowShuffledStores},
      {Id::TeamLastPrivate, shareTeamsLastPrivates},
      {Id::LastIteration, recomputeLastIterations},
      {Id::TaskCopies, passFlatAddressesToTasks},
      {Id::CopiedVariables, globalizeCopiedVariables},
  };
  return selection.apply(repairs, input).takeError();
}

Error repairAssembledSlice(const Selection &selection, Module &slice) {
  return selection.apply(Repair{Id::ReturnedObjects, returnObjectsInPlace}, slice).takeError();
}

Error repairBeforeOptimization(const Selection &selection, Module &slice) {
  constexpr Repair repairs[] = {
      {Id::RecursiveRegions, dropFalseNoRecurse},
      {Id::OrderedLoops, runOrderedLoopsOnOneThread},
      {Id::ThreadLimits, dropImpossibleThreadLimits},
      {Id::ConstructorRuntime, startRuntimeForConstructors},
      {Id::UnsharedVariables, moveUnsharedToStack},
      {Id::AlignedVariables, padAlignedVariables},
      {Id::ByValueArguments, repairByValueArguments},
  };
  return selection.apply(repairs, slice).takeError();
}

Error repairAfterOptimization(const Selection &selection, const TargetMachine &machine,
                              Module &slice) {
  if (slice.getModuleFlag(openmp::deviceModuleFlag)) {
    if (selection.has(Id::MainThreadsWave))
      giveGenericKernelsAWave(machine, slice);
    if (selection.has(Id::LdsPadding))
      relaxLdsAlignments(slice);
  }
  constexpr Repair repairs[] = {
      {Id::DynamicAllocas, repairDynamicAllocas},
      {Id::PackedLoads, distrustLoadAlignments},
  };
  return selection.apply(repairs, slice).takeError();
}

Error repairAfterLdsLowering(const Selection &selection, Module &slice) {
  constexpr Repair repairs[] = {
      {Id::LdsKernelId, passKernelId},
      {Id::LdsAliasScopes, dropFalseAliasScopes},
  };
  return selection.apply(repairs, slice).takeError();
}

Error repairBeforeInstructionSelection(const Selection &selection, Module &slice) {
  constexpr Repair repairs[] = {
      {Id::RecursiveRegions, dropNoRecurseInCycles},
      {Id::ReplacedBuiltins, forgetReplacedBuiltins},
      {Id::IndirectTailCalls, withdrawIndirectTailCalls},
      {Id::UnreachedFunctions, deleteUnreachedFunctions},
  };
  return selection.apply(repairs, slice).takeError();
}

Error withOptimizerFlags(const Selection &selection, function_ref<Error()> optimize) {
  return withFlags(
      {{selection.has(Id::FunctionCopies), "openmp-opt-disable-internalization", true}}, optimize);
}

Error withBackEndFlags(const Selection &selection, const Module &slice,
                       function_ref<Error()> generate) {
  const Flag flags[] = {
      // The back end lowers LDS again, and would raise the alignment of what has its address.
      {selection.has(Id::LdsAlignment), "amdgpu-super-align-lds-globals", false},
      {testsForPrivateAddresses(slice), "disable-promote-alloca-to-lds", true},
      {selection.has(Id::BranchEnds) && needsSeparateBranchEnds(slice), mergesBranchEnds, false},
  };
  return withFlags(flags, generate);
}

} // namespace offlink::workarounds
