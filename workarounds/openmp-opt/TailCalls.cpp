// OpenMPOpt moves an allocation from a heap to the stack although a `tail` call uses it. Such a
// call promises not to touch the stack, so the stores before it are deleted.

#include "workarounds/openmp-opt/Repairs.h"

#include "common/ir/Calls.h"
#include "common/ir/RuntimeMark.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool allocates(const Instruction &instruction) {
  return isCallOf(instruction, openmp::allocateShared) ||
         (!calleeOf(instruction).empty() && isNoAliasCall(&instruction));
}

} // namespace

Outcome withdrawTailCallsBesideAllocations(Module &slice) {
  bool changed = false;
  for (Function &function : make_filter_range(slice, isUsersFunction))
    if (any_of(instructions(function), allocates)) {
      withdrawTailCalls(function);
      changed = true;
    }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
