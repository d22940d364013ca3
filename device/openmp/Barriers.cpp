// Barriers cut a kernel's run into phases, the same for all threads of a work-group. Removing one
// joins two phases. That is harmless unless an access of the one conflicts with an access of the
// other. A phase's accesses are found by following all paths from the barrier to the next, so it
// does not matter at which call a thread meets that next one. It does for the barrier that goes:
// all threads must lose it together, so only the runtime's aligned barrier is ever removed.

#include "device/openmp/Barriers.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Accesses.h"
#include "common/ir/Calls.h"
#include "device/support/RunPasses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::device {
namespace {

bool isBarrier(const Instruction &instruction) {
  return isCallOf(instruction, openmp::alignedBarrier) ||
         isCallOf(instruction, openmp::unalignedBarrier);
}

/// Memory that threads share.
struct Places {
  bool global = false, anyLds = false;
  SmallPtrSet<const Value *, 4> ldsVariables;

  void add(const Value *address) {
    switch (address->getType()->getPointerAddressSpace()) {
    case AMDGPUAS::PRIVATE_ADDRESS:
    case AMDGPUAS::CONSTANT_ADDRESS:
      return;
    case AMDGPUAS::GLOBAL_ADDRESS:
      global = true;
      return;
    case AMDGPUAS::LOCAL_ADDRESS:
      if (const auto *variable = dyn_cast<GlobalVariable>(getUnderlyingObject(address));
          variable && !isDynamicLds(*variable))
        ldsVariables.insert(variable);
      else
        anyLds = true;
      return;
    default:
      global = anyLds = true;
    }
  }

  bool hasLds() const { return anyLds || !ldsVariables.empty(); }

  bool overlap(const Places &other) const {
    return (global && other.global) || (anyLds && other.hasLds()) || (other.anyLds && hasLds()) ||
           any_of(ldsVariables,
                  [&](const Value *each) { return other.ldsVariables.contains(each); });
  }
};

/// These only restrain the compiler, or pass time.
bool isInert(const Instruction &instruction) {
  if (const auto *fence = dyn_cast<FenceInst>(&instruction))
    return fence->getSyncScopeID() == fence->getContext().getOrInsertSyncScopeID("wavefront");
  const auto *call = dyn_cast<CallInst>(&instruction);
  const auto *assembly = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
  return isAssumeLikeIntrinsic(&instruction) || isCallOf(instruction, "llvm.amdgcn.wave.barrier") ||
         isCallOf(instruction, "llvm.amdgcn.s.sleep") ||
         (assembly && assembly->getAsmString().empty());
}

struct Phase {
  Places read, written;

  /// An atomic or volatile load may be how a thread learns of another's work, so it counts as a
  /// write.
  void add(const Instruction &instruction, bool isAfter) {
    if (const Value *address = getLoadStorePointerOperand(&instruction)) {
      (instruction.mayWriteToMemory() ? written : read).add(address);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      written.add(instruction.getOperand(0));
    } else if (const auto *fill = dyn_cast<MemIntrinsic>(&instruction)) {
      written.add(fill->getRawDest());
      if (const auto *copy = dyn_cast<MemTransferInst>(fill))
        read.add(copy->getRawSource());
    } else if (instruction.mayReadOrWriteMemory() && !isInert(instruction)) {
      written.global = true;
      // Whoever a later fence lets at the LDS is in this work-group, and so in this phase.
      written.anyLds |= !isAfter || !isa<FenceInst>(instruction);
    }
  }

  bool conflictsWith(const Phase &other) const {
    return written.overlap(other.written) || written.overlap(other.read) ||
           read.overlap(other.written);
  }
};

Phase findPhase(const Instruction &barrier, bool isAfter) {
  auto advance = [&](const Instruction *at) {
    return isAfter ? at->getNextNode() : at->getPrevNode();
  };
  Phase phase;
  SmallSetVector<const BasicBlock *, 16> entered;
  auto follow = [&](const Instruction *at, const BasicBlock *block) {
    for (; at; at = advance(at)) {
      if (isBarrier(*at))
        return;
      phase.add(*at, isAfter);
    }
    if (isAfter)
      entered.insert(succ_begin(block), succ_end(block));
    else
      entered.insert(pred_begin(block), pred_end(block));
  };
  follow(advance(&barrier), barrier.getParent());
  for (size_t next = 0; next < entered.size(); ++next)
    follow(isAfter ? &entered[next]->front() : &entered[next]->back(), entered[next]);
  return phase;
}

} // namespace

void removeIdleBarriers(Function &spmdKernel) {
  for (Instruction &barrier : make_early_inc_range(instructions(spmdKernel)))
    if (isCallOf(barrier, openmp::alignedBarrier) &&
        !findPhase(barrier, /*isAfter=*/false).conflictsWith(findPhase(barrier, /*isAfter=*/true)))
      barrier.eraseFromParent();
}

void inlineBarriers(Module &slice) {
  for (StringRef name : {openmp::alignedBarrier, openmp::unalignedBarrier})
    if (Function *barrier = slice.getFunction(name); barrier && !barrier->isDeclaration())
      inlineEverywhere(*barrier);
}

} // namespace offlink::device
