#include "device/compile/DeadScopes.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace offlink::device {
namespace {

SetVector<DILocalScope *> findLiveScopes(Module &slice) {
  SetVector<DILocalScope *> live;
  for (Function &function : slice)
    for (Instruction &instruction : instructions(function))
      for (const DILocation *at = instruction.getDebugLoc(); at; at = at->getInlinedAt())
        for (DILocalScope *scope = at->getScope(); scope && live.insert(scope);)
          scope = dyn_cast_or_null<DILocalScope>(scope->getScope());
  return live;
}

} // namespace

void dropDeadScopes(Module &slice) {
  if (slice.debug_compile_units().empty())
    return;
  SetVector<DILocalScope *> live = findLiveScopes(slice);
  for (DILocalScope *scope : live) {
    auto *function = dyn_cast<DISubprogram>(scope);
    if (!function || !function->getRawRetainedNodes())
      continue;
    SmallVector<Metadata *> kept;
    for (Metadata *node : cast<MDNode>(function->getRawRetainedNodes())->operands())
      if (auto *variable = dyn_cast<DILocalVariable>(node);
          !variable || live.contains(variable->getScope()->getNonLexicalBlockFileScope()))
        kept.push_back(node);
    function->replaceRetainedNodes(MDTuple::get(slice.getContext(), kept));
  }
}

} // namespace offlink::device
