#include "plugin/WholeFile.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Transforms/IPO/GlobalOpt.h"
#include "llvm/Transforms/IPO/SCCP.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace offlink::plugin {
namespace {

/// A function with fewer instructions, its callees' included, is sure to be inlined.
constexpr uint64_t smallestCalled = 400;

bool hasRecursion(const CallGraph &graph) {
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component)
    if (component.hasCycle())
      return true;
  return false;
}

/// Each slice folds their arguments itself. Doing it here would let an edit to one kernel change
/// the helpers of all.
SmallVector<Function *> findSmallFunctions(const CallGraph &graph) {
  SmallVector<Function *> small;
  DenseMap<const Function *, uint64_t> weights;
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component)
    for (const CallGraphNode *node : *component) {
      Function *function = node->getFunction();
      if (!function || function->isDeclaration())
        continue;
      uint64_t weight = function->getInstructionCount();
      if (function->hasFnAttribute(Attribute::NoInline))
        weight = smallestCalled;
      for (const CallGraphNode *callee : make_second_range(*node))
        weight = SaturatingAdd(weight, weights.lookup(callee->getFunction()));
      weights[function] = weight;
      if (weight < smallestCalled && function->hasInternalLinkage() && !function->use_empty())
        small.push_back(function);
    }
  return small;
}

} // namespace

std::unique_ptr<Module> foldWholeFileFacts(const Module &module, ModuleAnalysisManager &analyses) {
  std::unique_ptr<Module> copy = CloneModule(module);
  // Any fact may be the one that turns a recursion into a loop, and so keeps it from overflowing
  // the stack. In such a file, all that clang would fold is folded.
  bool recurses = hasRecursion(CallGraph(*copy));
  SmallVector<Function *> small;
  if (!recurses)
    small = findSmallFunctions(CallGraph(*copy));
  for (Function *function : small)
    function->setLinkage(GlobalValue::ExternalLinkage);
  ModulePassManager passes;
  passes.addPass(IPSCCPPass(IPSCCPOptions(/*AllowFuncSpec=*/recurses)));
  passes.addPass(GlobalOptPass());
  passes.run(*copy, analyses);
  analyses.clear(*copy, copy->getName());
  for (Function *function : small)
    function->setLinkage(GlobalValue::InternalLinkage);
  return copy;
}

} // namespace offlink::plugin
