// The pass plugin that offlink.cfg loads into clang. Of the host's code it changes only
// what OpenMP maps.

#include "common/LlvmRelease.h"
#include "common/abi/OpenMP.h"
#include "plugin/CodeGenerator.h"
#include "plugin/CompilerCommand.h"
#include "plugin/Delegate.h"
#include "plugin/UsersRocm.h"
#include "workarounds/Selection.h"
#include "workarounds/Table.h"
#include "workarounds/backend/EveryBackEnd.h"
#include "workarounds/backend/Repairs.h"
#include "workarounds/clang/Repairs.h"
#include "workarounds/clang/VariableNotes.h"
#include "workarounds/runtime/Host.h"

#include "llvm/Passes/PassBuilder.h"
#include OFFLINK_PASS_PLUGIN_HEADER

using namespace llvm;

namespace offlink::plugin {
namespace {

bool isAmdgpu(const Triple &target) { return target.isAMDGCN(); }
bool isGpu(const Triple &target) { return target.isAMDGCN() || target.isNVPTX(); }
bool isCpu(const Triple &target) { return !isGpu(target); }

/// Runs a function that says whether it changed the module, at every optimisation level.
template <bool (*step)(Module &, ModuleAnalysisManager &),
          bool (*serves)(const Triple &) = isAmdgpu>
struct Step : PassInfoMixin<Step<step, serves>> {
  static bool isRequired() { return true; }
  static StringRef name() { return "offlink"; }
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
    return serves(Triple(module.getTargetTriple())) && step(module, analyses)
               ? PreservedAnalyses::none()
               : PreservedAnalyses::all();
  }
};

bool apply(ArrayRef<workarounds::Repair> repairs, Module &module) {
  std::vector<std::string> skipped = CompilerCommand::skippedWorkarounds();
  // For OpenMP, the process that optimises the host's code does not get the macros.
  for (const GlobalVariable &variable : module.globals())
    if (StringRef id = variable.getName().split(skipMacro).second; !id.empty())
      skipped.emplace_back(id);
  bool changed = true;
  Error error = workarounds::checkIds(skipped);
  if (!error)
    error = workarounds::Selection(Triple(module.getTargetTriple()), skipped)
                .apply(repairs, module)
                .moveInto(changed);
  if (error)
    module.getContext().emitError(toString(std::move(error)));
  return changed;
}

bool applyNotes(Module &module, ModuleAnalysisManager &) {
  return workarounds::applyVariableNotes(module);
}

bool repairReferencedPointers(Module &module, ModuleAnalysisManager &) {
  using namespace workarounds;
  return apply(Repair{Id::ReferencedPointers, dropCastsOfReferencedPointers}, module);
}

bool repairHostsMaps(Module &module, ModuleAnalysisManager &) {
  using namespace workarounds;
  constexpr Repair repairs[] = {
      {Id::MapperCounts, countMappedObjects},
      {Id::OverlappingMaps, mendListsOfMaps},
  };
  return module.getModuleFlag(openmp::moduleFlag) && apply(repairs, module);
}

/// The link repeats most of these, but by then the optimiser may have acted on the faults.
bool repairBeforeOptimization(Module &module, ModuleAnalysisManager &) {
  using namespace workarounds;
  constexpr Repair repairs[] = {
      {Id::UnionPadding, passUnionsWhole},
      {Id::SharedParameters, letSharedVariablesAlias},
      {Id::OrderedAccesses, keepOrderedIterationsApart},
      {Id::NarrowShuffles, narrowShuffledStores},
      {Id::CopiedResults, buildResultsInVariables},
      {Id::ReturnedObjects, returnObjectsInPlaceWithinFile},
      {Id::PrivateReferences, enlargePrivateReferences},
  };
  return apply(repairs, module);
}

/// What a link would do for a module that clang itself turns into machine code.
bool repairBeforeCodeGeneration(Module &module, ModuleAnalysisManager &) {
  using namespace workarounds;
  if (!CompilerCommand::generatesCode())
    return false;
  if (Error error = repairCodeGenerator(
          Selection(Triple(module.getTargetTriple()), CompilerCommand::skippedWorkarounds()),
          module))
    module.getContext().emitError(toString(std::move(error)));
  SmallVector<Repair> repairs = {
      {Id::DynamicAllocas, repairDynamicAllocas},
      {Id::PackedLoads, distrustLoadAlignments},
      {Id::LdsAliasScopes, preventFalseAliasScopes},
      {Id::LdsKernelId, passKernelIdForDynamicLds},
      {Id::ReplacedBuiltins, forgetReplacedBuiltins},
      {Id::IndirectTailCalls, withdrawIndirectTailCalls},
  };
  append_range(repairs, lastRepairsOfIr());
  return apply(repairs, module);
}

void addSteps(PassBuilder &builder) {
  builder.registerPipelineStartEPCallback([](ModulePassManager &passes, auto...) {
    passes.addPass(Step<checkUsersRocm>());
    passes.addPass(Step<applyNotes, isGpu>());
    passes.addPass(Step<repairReferencedPointers, isGpu>());
    passes.addPass(Step<repairHostsMaps, isCpu>());
    passes.addPass(Step<repairBeforeOptimization>());
  });
  // By now unused functions are gone and most variables are in registers, but nothing is inlined.
  builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager &passes, auto...) { passes.addPass(Step<delegateToWrapper>()); });
  builder.registerOptimizerLastEPCallback([](ModulePassManager &passes, auto...) {
    passes.addPass(Step<repairBeforeCodeGeneration>());
  });
}

} // namespace
} // namespace offlink::plugin

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "offlink", OFFLINK_VERSION, offlink::plugin::addSteps};
}
