#include "device/index/Prepare.h"

#include "common/abi/OpenMP.h"
#include "common/ir/NarrowShuffles.h"
#include "common/ir/PrivateReferences.h"
#include "common/ir/SharedParameters.h"
#include "device/index/Globalize.h"
#include "device/index/LaneTurns.h"
#include "device/index/LastPrivate.h"
#include "device/index/LibraryCalls.h"
#include "device/index/StaticGuards.h"
#include "device/index/TaskCopies.h"

#include "llvm/IR/DebugInfo.h"

#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// HIP constructs objects in a local kernel, which the loader cannot find and no code may call.
/// This makes it an ordinary constructor.
void demoteConstructorKernels(Module &input) {
  for (Function &function : input)
    if (function.hasLocalLinkage() && function.hasFnAttribute("device-init")) {
      function.setCallingConv(CallingConv::C);
      function.removeFnAttr("device-init");
    }
}

/// Clang 21 gives a reduction's helpers their region's source locations, but no scope of their own.
/// Once inlined into the kernel, those locations are invalid.
void dropStrayLocations(Module &input) {
  if (input.debug_compile_units().empty())
    return;
  for (Function &function : input)
    if (!function.getSubprogram())
      stripDebugInfo(function);
}

} // namespace

void prepareModule(Module &input) {
  demoteConstructorKernels(input);
  dropStrayLocations(input);
  enlargePrivateReferences(input);
  letSharedVariablesAlias(input);
  narrowShuffledStores(input);
  globalizeSharedObjects(input);
  Triple triple(input.getTargetTriple());
  if (triple.isAMDGCN() || triple.isNVPTX())
    repairLastPrivates(input);
  if (triple.isAMDGCN()) {
    passFlatAddressesToTasks(input);
    callSupportLibrary(input);
    retryGuardsAsWave(input);
    lockOneLaneAtATime(input);
    globalizeCopiedVariables(input);
  }
}

} // namespace offlink::device
