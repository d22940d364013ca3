#include "device/support/RunPasses.h"

#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace offlink::device {

Error runPasses(Module &module, TargetMachine *machine, StringRef pipeline) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(passes, pipeline))
    return error;
  passes.run(module, modules);
  return Error::success();
}

void inlineEverywhere(Function &function) {
  for (User *user : to_vector(function.users()))
    if (auto *call = dyn_cast<CallInst>(user); call && call->getCalledFunction() == &function) {
      InlineFunctionInfo ignored;
      InlineFunction(*call, ignored);
    }
  if (function.hasLocalLinkage() && function.use_empty())
    function.eraseFromParent();
}

} // namespace offlink::device
