#include "device/openmp/Lean.h"

#include "common/ir/OpenMPCalls.h"
#include "common/ir/OpenMPKernel.h"
#include "common/ir/RuntimeMark.h"
#include "device/openmp/Barriers.h"
#include "device/openmp/Fusion.h"
#include "device/openmp/GlobalPointers.h"
#include "device/openmp/Reductions.h"
#include "device/openmp/UnitChunks.h"
#include "device/support/RunPasses.h"

using namespace llvm;

namespace offlink::device {
namespace {

using openmp::EntryPoint;

bool isUsed(const Module &slice, StringRef name) {
  const Function *function = slice.getFunction(name);
  return function && !function->use_empty();
}

OpenMPNote obstacle(const Twine &construct, const Function &function) {
  return {.text = construct.str(), .function = function.getName().str()};
}

void rewriteLoops(Module &slice, std::vector<OpenMPNote> &obstacles) {
  StaticLoops loops;
  SmallVector<Function *> functions;
  for (Function &function : slice)
    if (!isMarkedAsRuntime(function) && !function.hasOptNone())
      if (auto own = exposeStaticLoops(function); !own.empty())
        loops[functions.emplace_back(&function)] = std::move(own);
  for (Function *function : functions)
    for (const StaticLoop &loop : loops[function])
      if (StringRef construct = loop.isOverTeams ? fuseWithInnerLoop(loop, loops) : "";
          !construct.empty())
        obstacles.push_back(obstacle(construct, *function));
  // A doacross loop goes to one thread as a single chunk, whatever its schedule.
  if (!isUsed(slice, openmp::startDoacross))
    for (Function *function : functions)
      simplifyUnitChunks(loops[function]);
}

/// What gives threads a state in the runtime.
void findStatefulConstructs(Module &slice, std::vector<OpenMPNote> &obstacles) {
  SetVector<Function *> inRegions;
  for (Function &function : slice) {
    if (isMarkedAsRuntime(function))
      continue;
    if (function.hasOptNone() && function.hasFnAttribute(openmp::kernelAttribute))
      obstacles.push_back(obstacle("a compile without optimisation", function));
    for (CallInst *fork : findRuntimeCalls(function, EntryPoint::Forks))
      if (auto *region = dyn_cast<Function>(fork->getArgOperand(openmp::forkRegion)))
        inRegions.insert(region);
    for (CallInst *call : findRuntimeCalls(function)) {
      StringRef name = call->getCalledFunction()->getName();
      const EntryPoint *entry = EntryPoint::find(name);
      if (entry && entry->is(EntryPoint::MakesTask))
        obstacles.push_back(obstacle("a task", function));
      else if (!entry || !entry->is(EntryPoint::KeepsThreadState))
        obstacles.push_back(obstacle("a call of " + name, function));
    }
  }
  for (Function *function : OpenMPCalls(slice).reachedFrom(inRegions))
    if (!findRuntimeCalls(*function, EntryPoint::Forks).empty())
      obstacles.push_back(obstacle("a nested parallel region", *function));
}

/// The others hold enough code to be left to the inliner's judgement.
bool isWorthInlining(const Function &runtimeFunction) {
  const EntryPoint *entry = EntryPoint::find(runtimeFunction.getName());
  return entry && entry->is(EntryPoint::KeepsThreadState);
}

} // namespace

std::vector<OpenMPNote> prepareLeanKernels(Module &slice) {
  std::vector<OpenMPNote> obstacles;
  prepareReductions(slice);
  findStatefulConstructs(slice, obstacles);
  rewriteLoops(slice, obstacles);
  return obstacles;
}

bool needsOpenMPOpt(const Module &slice) {
  return any_of(slice, isGenericKernel) || isUsed(slice, openmp::allocateShared);
}

Error inlineRuntime(TargetMachine &machine, Module &slice) {
  // Some were kept from the inliner only for OpenMPOpt's sake.
  for (Function &function : slice)
    if (isMarkedAsRuntime(function) && function.getName().starts_with(openmp::entryPointPrefix)) {
      function.removeFnAttr(Attribute::NoInline);
      if (isWorthInlining(function))
        function.addFnAttr(Attribute::AlwaysInline);
    }
  // The first round shows which regions and helpers the runtime calls.
  return runPasses(slice, &machine, "always-inline,always-inline,globaldce,function(sroa)");
}

Error finishLeanKernels(TargetMachine &machine, Module &slice) {
  // The back end reads global memory through the scalar cache if no store comes before on any path.
  // A generic kernel's workers read what its main thread has written on a path of its own.
  if (any_of(slice, isGenericKernel))
    return Error::success();
  markGlobalPointers(slice);
  if (Error error = runPasses(slice, &machine, "function(infer-address-spaces)"))
    return error;
  for (Function &function : slice)
    if (environmentOf(function))
      removeIdleBarriers(function);
  return Error::success();
}

} // namespace offlink::device
