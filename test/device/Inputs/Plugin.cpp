// A pass plugin that misbehaves on request, as a function's name tells it to.
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#include <csignal>

using namespace llvm;

namespace {

struct Meddle : PassInfoMixin<Meddle> {
  static PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    // Like a real fault, it recurs if a handler returns.
    while (module.getFunction("crashes"))
      std::raise(SIGSEGV);
    if (module.getFunction("stops"))
      report_fatal_error("the plugin gives up");
    if (const Function *function = module.getFunction("failsIfShared");
        function && !function->hasLocalLinkage())
      report_fatal_error("the plugin dislikes sharing");
    if (module.getFunction("failsIfSliced") && !module.getFunction("neighbour"))
      report_fatal_error("the plugin dislikes slices");
    if (Function *function = module.getFunction("shrinks"))
      function->addFnAttr("amdgpu-flat-work-group-size", "1,128");
    return PreservedAnalyses::none();
  }
};

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "meddle", "1", [](PassBuilder &builder) {
            builder.registerFullLinkTimeOptimizationEarlyEPCallback(
                [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(Meddle()); });
          }};
}
