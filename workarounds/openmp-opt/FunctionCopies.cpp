// OpenMPOpt works on private copies of visible functions. Left to itself, it would also pass a
// copy's address where the program passes the original's. So its own step is turned off, and the
// copies are made here.

#include "workarounds/openmp-opt/Repairs.h"

#include "common/ir/Calls.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome copyVisibleFunctions(Module &slice) {
  SetVector<Function *> originals;
  for (Function &function : slice)
    if (!function.isDeclaration() && !function.hasLocalLinkage() && !function.isInterposable() &&
        any_of(function.uses(), isDirectCall))
      originals.insert(&function);
  SmallVector<Function *> copies;
  for (Function *original : originals)
    copies.emplace_back(makePrivateCopy(*original))->setName(original->getName() + ".internalized");
  // Originals still call originals, so that a copy is only reached from this slice's private code.
  for (auto [original, copy] : zip(originals, copies))
    original->replaceUsesWithIf(copy, [&](Use &use) {
      return isDirectCall(use) && !originals.contains(cast<CallBase>(use.getUser())->getCaller());
    });
  return Outcome::appliedIf(!copies.empty());
}

} // namespace offlink::workarounds
