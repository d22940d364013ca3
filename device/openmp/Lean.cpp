#include "device/openmp/Lean.h"

#include "device/index/OpenMPKernel.h"
#include "device/openmp/Barriers.h"
#include "device/openmp/Confinement.h"
#include "device/openmp/Fusion.h"
#include "device/openmp/GlobalPointers.h"
#include "device/openmp/OpenMPCalls.h"
#include "device/openmp/UnitChunks.h"
#include "device/support/RunPasses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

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

bool listsOnlyOwnVariables(Value &list) {
  auto *variable = dyn_cast<AllocaInst>(list.stripPointerCasts());
  bool isFilled = false;
  if (!variable)
    return false;
  for (Instruction &instruction : instructions(*variable->getFunction()))
    if (auto *store = dyn_cast<StoreInst>(&instruction);
        store && getUnderlyingObject(store->getPointerOperand()) == variable) {
      if (!isa<AllocaInst>(getUnderlyingObject(store->getValueOperand())))
        return false;
      isFilled = true;
    }
  return isFilled;
}

/// Lets a whole wave finish a reduction over teams, where each lane has variables of its own.
void markOwnReductionLists(Function &kernel) {
  Value *launch = nullptr;
  for (CallInst *call : findRuntimeCalls(kernel))
    if (call->getCalledFunction()->getName() == openmp::initializeKernel)
      launch = dyn_cast<Argument>(call->getArgOperand(1));
  for (CallInst *call : findRuntimeCalls(kernel, EntryPoint::ReducesOverTeams)) {
    // The list comes just before the helpers, of which the second gathers.
    unsigned helpers = EntryPoint::find(call->getCalledFunction()->getName())->firstCallback;
    if (!launch || !listsOnlyOwnVariables(*call->getArgOperand(helpers - 1)))
      continue;
    call->setArgOperand(0, launch);
    call->setArgOperand(helpers + 1, Constant::getNullValue(launch->getType()));
    call->removeParamAttr(helpers + 1, Attribute::NonNull);
  }
}

/// offlink's runtime never calls them. The helper before each takes its place, as null would be a
/// hint.
void dropGatherHelpers(Module &slice) {
  for (Function &helper : make_early_inc_range(slice)) {
    if (!helper.getName().starts_with(openmp::gatherHelperPrefix) || !helper.hasLocalLinkage())
      continue;
    for (llvm::Use &use : make_early_inc_range(helper.uses()))
      if (auto *call = dyn_cast<CallInst>(use.getUser());
          call && call->isArgOperand(&use) && use.getOperandNo() > 0)
        use.set(call->getArgOperand(use.getOperandNo() - 1));
    if (helper.use_empty())
      helper.eraseFromParent();
  }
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
  dropGatherHelpers(slice);
  findStatefulConstructs(slice, obstacles);
  rewriteLoops(slice, obstacles);
  for (Function &function : slice)
    if (settingOf(function, KernelSetting::ExecutionMode) == omp::OMP_TGT_EXEC_MODE_SPMD)
      markOwnReductionLists(function);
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
