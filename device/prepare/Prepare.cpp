#include "device/prepare/Prepare.h"

#include "device/prepare/LaneTurns.h"
#include "device/prepare/LibraryCalls.h"
#include "device/prepare/LocalStatics.h"
#include "workarounds/Stages.h"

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

} // namespace

Error prepareModule(Module &input, const workarounds::Selection &selection) {
  demoteConstructorKernels(input);
  if (Error error = workarounds::repairInput(selection, input))
    return error;
  if (Triple(input.getTargetTriple()).isAMDGCN()) {
    callSupportLibrary(input);
    initializeStaticsAsWave(input);
    lockOneLaneAtATime(input);
  }
  return Error::success();
}

} // namespace offlink::device
