#include "common/ir/Calls.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace offlink {

StringRef calleeOf(const Value &value) {
  const auto *call = dyn_cast<CallInst>(&value);
  return call && isa<GlobalValue>(call->getCalledOperand()) ? call->getCalledOperand()->getName()
                                                            : "";
}

bool isCallOf(const Value &value, StringRef name) { return calleeOf(value) == name; }

bool isDirectCall(const Use &use) {
  const auto *call = dyn_cast<CallBase>(use.getUser());
  return call && call->isCallee(&use);
}

bool isIndirectCall(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && call->isIndirectCall();
}

SmallVector<CallInst *> findCalls(Function &caller, function_ref<bool(StringRef)> isWanted) {
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(caller))
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call && call->getCalledFunction() && isWanted(call->getCalledFunction()->getName()))
      calls.push_back(call);
  return calls;
}

SmallVector<CallInst *> findCallsOf(const Module &module, StringRef name) {
  SmallVector<CallInst *> calls;
  if (Function *callee = module.getFunction(name))
    for (Use &use : callee->uses())
      if (auto *call = dyn_cast<CallInst>(use.getUser());
          call && call->isCallee(&use) && call->getCalledFunction())
        calls.push_back(call);
  return calls;
}

SetVector<Function *> findFunctionsInCycles(Module &module) {
  SetVector<Function *> functions;
  CallGraph graph(module);
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component)
    for (const CallGraphNode *node : *component)
      if (component.hasCycle() && node->getFunction())
        functions.insert(node->getFunction());
  return functions;
}

Function *makePrivateCopy(Function &original) {
  ValueToValueMapTy map;
  Function *copy = CloneFunction(&original, map);
  copy->setLinkage(GlobalValue::InternalLinkage);
  return copy;
}

void withdrawTailCalls(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction); call && !call->isMustTailCall())
      call->setTailCall(false);
}

} // namespace offlink
