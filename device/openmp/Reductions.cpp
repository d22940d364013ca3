#include "device/openmp/Reductions.h"

#include "common/ir/OpenMPKernel.h"
#include "common/ir/RuntimeMark.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace offlink::device {
namespace {

using openmp::EntryPoint;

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

/// offlink's runtime never calls them. The helper before each takes its place, as null would
/// tell the runtime that each lane has variables of its own.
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

} // namespace

void prepareReductions(Module &slice) {
  dropGatherHelpers(slice);
  for (Function &function : slice)
    if (isSpmdKernel(function))
      markOwnReductionLists(function);
}

} // namespace offlink::device
