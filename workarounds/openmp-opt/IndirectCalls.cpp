// OpenMPOpt overlooks an indirect call if it learns only later that the callee is unknown. Of
// several known callees, it may heed only the last.

#include "workarounds/openmp-opt/Repairs.h"

#include "common/ir/OpenMPCalls.h"
#include "workarounds/openmp-opt/Obstacles.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool mayWriteThroughIndirectCall(const CallBase &call) {
  return call.isIndirectCall() && !call.onlyReadsMemory();
}

} // namespace

Outcome obstructIndirectCalls(Module &slice, Obstacles &obstacles) {
  SmallVector<CallBase *> calls = findUsersCalls(slice, mayWriteThroughIndirectCall);
  if (!calls.empty())
    obstacles.obstruct(calls, OpenMPCalls(slice).mayForkThroughPointer());
  return Outcome::appliedIf(!calls.empty());
}

} // namespace offlink::workarounds
