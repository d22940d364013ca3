// The pass plugin that offlink.cfg loads into clang. It leaves all but AMDGPU code alone.

#include "common/LlvmRelease.h"
#include "plugin/CompilerCommand.h"
#include "plugin/Delegate.h"
#include "plugin/UsersRocm.h"
#include "workarounds/Selection.h"
#include "workarounds/Table.h"
#include "workarounds/clang/Repairs.h"

#include "llvm/Passes/PassBuilder.h"
#include OFFLINK_PASS_PLUGIN_HEADER

#include <dlfcn.h>

using namespace llvm;

namespace offlink::plugin {
namespace {

/// Runs a function that says whether it changed the module, at every optimisation level.
template <bool (*step)(Module &, ModuleAnalysisManager &)> struct Step : PassInfoMixin<Step<step>> {
  static bool isRequired() { return true; }
  static StringRef name() { return "offlink"; }
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
    return Triple(module.getTargetTriple()).isAMDGCN() && step(module, analyses)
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

/// The link repeats most of these, but by then the optimiser may have acted on the faults.
bool repairBeforeOptimization(Module &module, ModuleAnalysisManager &) {
  using namespace workarounds;
  constexpr Repair repairs[] = {
      {Id::ConstantAllocator, makePrivateVariablesWritable},
      {Id::SharedParameters, letSharedVariablesAlias},
      {Id::NarrowShuffles, narrowShuffledStores},
      {Id::PrivateReferences, enlargePrivateReferences},
  };
  return apply(repairs, module);
}

void addSteps(PassBuilder &builder) {
  builder.registerPipelineStartEPCallback([](ModulePassManager &passes, auto...) {
    passes.addPass(Step<checkUsersRocm>());
    passes.addPass(Step<repairBeforeOptimization>());
  });
  // By now unused functions are gone and most variables are in registers, but nothing is inlined.
  builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager &passes, auto...) { passes.addPass(Step<delegateToWrapper>()); });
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

} // namespace
} // namespace offlink::plugin

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo() {
  offlink::plugin::checkRelease();
  return {LLVM_PLUGIN_API_VERSION, "offlink", OFFLINK_VERSION, offlink::plugin::addSteps};
}
