#include "device/compile/SmallHelpers.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offlink::device {
namespace {

constexpr unsigned mostInstructions = 24;

bool hasLoop(const Function &function) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

bool isPlainHelper(const Function &function) {
  return function.hasLocalLinkage() && !function.hasFnAttribute(Attribute::NoInline) &&
         !function.hasFnAttribute(Attribute::Cold) && !function.doesNotReturn() &&
         !function.hasAddressTaken() && !hasLoop(function);
}

/// `alwaysinline` would override these checks.
bool suitsAllCallers(const TargetMachine &machine, const Function &helper) {
  TargetTransformInfo target = machine.getTargetTransformInfo(helper);
  return all_of(helper.users(), [&](const User *user) {
    const auto *call = dyn_cast<CallBase>(user);
    const Function *caller = call ? call->getFunction() : nullptr;
    return call && !call->isNoInline() && !caller->hasOptNone() && !caller->hasOptSize() &&
           AttributeFuncs::areInlineCompatible(*caller, helper) &&
           target.areInlineCompatible(caller, &helper);
  });
}

/// With its callees inlined. Too large unless they are all small helpers.
unsigned sizeOf(const Function &function, const DenseMap<const Function *, unsigned> &small) {
  unsigned size = 0;
  for (const Instruction &instruction : instructions(function)) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    auto callee = small.find(call ? call->getCalledFunction() : nullptr);
    if (callee != small.end())
      size += callee->second - 1;
    else if (isa<AllocaInst, CallBase>(instruction) && !isa<IntrinsicInst>(instruction))
      return mostInstructions + 1;
    else
      ++size;
  }
  return size;
}

} // namespace

void inlineSmallHelpersEarly(const TargetMachine &machine, Module &slice) {
  DenseMap<const Function *, unsigned> small;
  CallGraph graph(slice);
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
    Function *helper = component->front()->getFunction();
    if (!helper || !isPlainHelper(*helper))
      continue;
    if (unsigned size = sizeOf(*helper, small);
        size <= mostInstructions && suitsAllCallers(machine, *helper)) {
      small[helper] = size;
      helper->addFnAttr(Attribute::AlwaysInline);
    }
  }
}

} // namespace offlink::device
