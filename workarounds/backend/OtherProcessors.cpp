// ROCm's device library tests constants that name the processor, and leaves it to the optimiser to
// delete the code for others. At -O0 that code reaches the back end, which stops at an instruction
// that this processor lacks, such as a DPP shift across a whole wave.

#include "workarounds/backend/Repairs.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool describesProcessor(const GlobalVariable &variable) {
  // A name gains a suffix where several inputs have their own copy.
  return variable.isConstant() && variable.hasDefinitiveInitializer() &&
         (variable.getName().starts_with("__oclc_ISA_version") ||
          variable.getName().starts_with("__oclc_wavefrontsize64"));
}

SmallSetVector<Function *, 8> localCalleesOf(Function &function) {
  SmallSetVector<Function *, 8> callees;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction))
      if (Function *callee = call->getCalledFunction(); callee && callee->hasLocalLinkage())
        callees.insert(callee);
  return callees;
}

void dropDeadBranches(Function &function) {
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock &block : function) {
      for (Instruction &instruction : make_early_inc_range(block))
        if (Value *simple = simplifyInstruction(&instruction, function.getDataLayout());
            simple && isa<Constant>(simple) && !instruction.mayHaveSideEffects()) {
          instruction.replaceAllUsesWith(simple);
          instruction.eraseFromParent();
          changed = true;
        }
      changed |= ConstantFoldTerminator(&block);
    }
    changed |= removeUnreachableBlocks(function);
  }
}

} // namespace

Outcome dropCodeForOtherProcessors(Module &module) {
  SmallSetVector<Function *, 8> testers, orphans;
  for (GlobalVariable &variable : module.globals())
    if (describesProcessor(variable))
      for (User *user : variable.users())
        if (auto *load = dyn_cast<LoadInst>(user))
          testers.insert(load->getFunction());
  for (Function *function : testers) {
    orphans.set_union(localCalleesOf(*function));
    dropDeadBranches(*function);
  }
  while (!orphans.empty())
    if (Function *function = orphans.pop_back_val(); function->use_empty()) {
      orphans.set_union(localCalleesOf(*function));
      function->eraseFromParent();
    }
  return Outcome::appliedIf(!testers.empty());
}

} // namespace offlink::workarounds
