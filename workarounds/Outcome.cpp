#include "workarounds/Outcome.h"

#include "common/abi/KernelName.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome Outcome::cannotBeApplied(const Instruction &place, const Twine &why) {
  const DILocation *location = place.getDebugLoc();
  return {CannotBeApplied,
          location && location->getLine() != 0
              ? (location->getFilename() + ":" + Twine(location->getLine())).str()
              : "in " + demangled(place.getFunction()->getName()),
          why.str()};
}

} // namespace offlink::workarounds
