// The plugin that offlink.cfg loads into clang. Its passes leave all but GPU code alone. For OpenMP
// it also loads Frontend.cpp, which is a library of its own because it needs clang's classes.

#include "common/CommandLine.h"
#include "common/LlvmRelease.h"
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

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Path.h"
#include OFFLINK_PASS_PLUGIN_HEADER

#include <dlfcn.h>

using namespace llvm;

namespace offlink::plugin {
namespace {

/// Runs a function that says whether it changed the module, at every optimisation level.
template <bool (*step)(Module &, ModuleAnalysisManager &), bool servesNvptx = false>
struct Step : PassInfoMixin<Step<step, servesNvptx>> {
  static bool isRequired() { return true; }
  static StringRef name() { return "offlink"; }
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
    Triple target(module.getTargetTriple());
    return (target.isAMDGCN() || (servesNvptx && target.isNVPTX())) && step(module, analyses)
               ? PreservedAnalyses::none()
               : PreservedAnalyses::all();
  }
};

bool apply(ArrayRef<workarounds::Repair> repairs, Module &module) {
  std::vector<std::string> skipped = CompilerCommand::skippedWorkarounds();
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

/// The link repeats most of these, but by then the optimiser may have acted on the faults.
bool repairBeforeOptimization(Module &module, ModuleAnalysisManager &) {
  using namespace workarounds;
  constexpr Repair repairs[] = {
      {Id::UnionPadding, passUnionsWhole},
      {Id::SharedParameters, letSharedVariablesAlias},
      {Id::NarrowShuffles, narrowShuffledStores},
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
    passes.addPass(Step<applyNotes, /*servesNvptx=*/true>());
    passes.addPass(Step<repairBeforeOptimization>());
  });
  // By now unused functions are gone and most variables are in registers, but nothing is inlined.
  builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager &passes, auto...) { passes.addPass(Step<delegateToWrapper>()); });
  builder.registerOptimizerLastEPCallback([](ModulePassManager &passes, auto...) {
    passes.addPass(Step<repairBeforeCodeGeneration>());
  });
}

/// Another release lays its classes out differently, so only C may be used until this has passed.
void checkRelease() {
  auto *getVersion = reinterpret_cast<void (*)(unsigned *, unsigned *, unsigned *)>(
      dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
  unsigned major = release::major;
  if (getVersion)
    getVersion(&major, nullptr, nullptr);
  if (major == release::major)
    return;
  fprintf(stderr, "offlink: error: this offlink serves clang %u, but clang %u is compiling\n",
          release::major, major);
  exit(1);
}

/// Runs when clang loads this library, which `-load` makes it do before it reads the source.
[[gnu::constructor]] void start() {
  checkRelease();
  // A driver that runs its one job itself may have the flag in a configuration file.
  if (std::vector<std::string> words = ownCommandLine();
      is_contained(words, "-cc1") && !is_contained(words, "-fopenmp"))
    return;
  Dl_info self;
  dladdr(reinterpret_cast<void *>(start), &self);
  SmallString<128> frontend = sys::path::parent_path(self.dli_fname);
  sys::path::append(frontend, OFFLINK_FRONTEND_FILE);
  if (dlopen(frontend.c_str(), RTLD_LAZY))
    return;
  fprintf(stderr, "offlink: error: cannot load the plugin that repairs OpenMP: %s\n", dlerror());
  exit(1);
}

} // namespace
} // namespace offlink::plugin

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "offlink", OFFLINK_VERSION, offlink::plugin::addSteps};
}
