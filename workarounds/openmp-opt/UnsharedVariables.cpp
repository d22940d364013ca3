// Clang globalizes each local variable whose address is taken, in case another thread gets to use
// it. That takes synchronisation while the variable lives: a parallel region, a barrier, an ordered
// atomic. OpenMPOpt asks that of the whole function, and so fails once the function has been
// inlined beside such code. Here only the code between the allocation and its release counts.

#include "workarounds/openmp-opt/Repairs.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Calls.h"
#include "common/ir/Globalized.h"
#include "common/ir/OpenMPCalls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/IPO/Attributor.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// How many more bytes of local variables the slice may have. A kernel that recurses or calls
/// through a pointer is launched with a small stack. A function that a recursion reaches gets none,
/// as it would need them at each depth.
class StackAllowance {
public:
  explicit StackAllowance(Module &slice) {
    OpenMPCalls calls(slice);
    repeated = calls.reachedFrom(calls.recursiveFunctions());
    constexpr uint64_t withBound = 124 * 1024, withoutBound = 2 * 1024;
    left = repeated.empty() && !calls.callsThroughPointer()
               ? withBound - std::min(withBound, bytesOfLocals(slice))
               : withoutBound;
  }

  bool grant(Function &function, uint64_t bytes) {
    if (repeated.contains(&function) || bytes > left)
      return false;
    left -= bytes;
    return true;
  }

private:
  static uint64_t bytesOfLocals(Module &slice) {
    uint64_t bytes = 0;
    for (Function &function : slice)
      for (Instruction &instruction : instructions(function))
        if (auto *local = dyn_cast<AllocaInst>(&instruction))
          bytes += local->getAllocationSize(slice.getDataLayout()).value_or(TypeSize::getFixed(0));
    return bytes;
  }

  SetVector<Function *> repeated;
  uint64_t left;
};

/// The hardware has no 64-bit atomics for a flat address that leads to the stack.
bool isWideAtomic(const Instruction &instruction) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) &&
         instruction.getModule()->getDataLayout().getTypeStoreSize(
             instruction.getOperand(1)->getType()) > sizeof(uint32_t);
}

class Synchronisation {
public:
  explicit Synchronisation(const Module &slice) {
    for (const Function &function : slice)
      if (!isKnownQuiet(function) &&
          (function.isDeclaration() || any_of(instructions(function), [&](const Instruction &each) {
             return happensAt(each);
           })))
        functions.insert(&function);
    for (size_t next = 0; next < functions.size(); ++next)
      for (const User *user : functions[next]->users())
        if (const auto *call = dyn_cast<CallBase>(user); call && !isKnownQuiet(*call->getCaller()))
          functions.insert(call->getCaller());
  }

  bool happensAt(const Instruction &instruction) const {
    if (instruction.isVolatile() || isWideAtomic(instruction) ||
        AANoSync::isNonRelaxedAtomic(&instruction))
      return true;
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && (!call->getCalledFunction() || functions.contains(call->getCalledFunction()));
  }

private:
  static bool isKnownQuiet(const Function &function) {
    if (function.isIntrinsic())
      return !function.isConvergent();
    return function.hasNoSync() ||
           is_contained({openmp::allocateShared, openmp::freeShared}, function.getName());
  }

  /// The functions that may synchronise.
  SetVector<const Function *> functions;
};

/// Whether every path from the allocation reaches its release before an instruction that `stops`.
bool isReleasedBefore(CallInst &allocation, function_ref<bool(const Instruction &)> stops) {
  SmallVector<Instruction *> releases = releasesOf(allocation);
  SetVector<const Instruction *> starts;
  starts.insert(allocation.getNextNode());
  for (size_t next = 0; next < starts.size(); ++next)
    for (const Instruction *at = starts[next]; at && !is_contained(releases, at);
         at = at->getNextNode()) {
      if (at == &allocation || isa<ReturnInst>(at) || stops(*at))
        return false;
      if (at->isTerminator())
        for (const BasicBlock *successor : successors(at))
          starts.insert(&successor->front());
    }
  return true;
}

} // namespace

Outcome moveUnsharedToStack(Module &slice) {
  Function *allocate = slice.getFunction(openmp::allocateShared);
  if (!allocate || allocate->use_empty())
    return {};
  // Bare kernels start no runtime, so they have neither its heap nor its teams.
  const Function *initialize = slice.getFunction(openmp::initializeKernel);
  bool hasTeams = allocate->isDeclaration() || (initialize && !initialize->use_empty());
  Synchronisation synchronisation(slice);
  auto mayShare = [&](const Instruction &at) { return hasTeams && synchronisation.happensAt(at); };

  StackAllowance allowance(slice);
  SetVector<Function *> changed;
  for (CallInst *call : findGlobalized(slice)) {
    CallInst &allocation = *call;
    const auto *bytes = dyn_cast<ConstantInt>(allocation.getArgOperand(0));
    if (bytes && isReleasedBefore(allocation, mayShare) &&
        (!hasTeams || allowance.grant(*allocation.getFunction(), bytes->getZExtValue()))) {
      changed.insert(allocation.getFunction());
      // Reports and users' filters know this remark by OpenMPOpt's name and number for it.
      allocation.getContext().diagnose(OptimizationRemark("openmp-opt", "OMP110", &allocation)
                                       << "A globalized variable moves to the stack. [OMP110]");
      moveToStack(allocation);
    }
  }
  for (Function *function : changed)
    withdrawTailCalls(*function);
  return Outcome::appliedIf(!changed.empty());
}

} // namespace offlink::workarounds
