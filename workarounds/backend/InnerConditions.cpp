// The back end notes which lanes leave a loop where their condition is computed. If that is in an
// inner loop, each round overwrites the note, and the lanes that left the inner loop early go round
// the outer one again. So the condition is computed once more where it is used.
//
// The back end makes such a loop itself, of a `cmpxchg` of fewer than 32 bits.

#include "workarounds/backend/Repairs.h"

#include "workarounds/backend/Bits.h"

#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool isNarrowExchangeResult(const Value &condition) {
  const auto *part = dyn_cast<ExtractValueInst>(&condition);
  const auto *exchange = part ? dyn_cast<AtomicCmpXchgInst>(part->getAggregateOperand()) : nullptr;
  return exchange && exchange->getCompareOperand()->getType()->isIntegerTy() &&
         exchange->getCompareOperand()->getType()->getIntegerBitWidth() < wordBits;
}

bool recomputeConditions(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  bool changed = false;
  for (BasicBlock &block : function) {
    Instruction *branch = block.getTerminator();
    const Loop *loop = loops.getLoopFor(&block);
    if (!loop || !loop->isLoopExiting(&block) || branch->getNumSuccessors() != 2 ||
        !branch->getOperand(0)->getType()->isIntegerTy(1))
      continue;
    auto *condition = dyn_cast<Instruction>(branch->getOperand(0));
    const Loop *origin = condition ? loops.getLoopFor(condition->getParent()) : nullptr;
    if (!origin || (origin->contains(&block) && !isNarrowExchangeResult(*condition)))
      continue;
    IRBuilder<> builder(branch);
    auto *copy = cast<Instruction>(
        builder.CreateIsNotNull(builder.CreateZExt(condition, builder.getInt32Ty())));
    hide(copy->getOperandUse(0));
    branch->setOperand(0, copy);
    changed = true;
  }
  return changed;
}

} // namespace

Outcome testConditionsInOwnLoop(Module &module) {
  bool changed = false;
  for (Function &function : module)
    if (function.size() > 1)
      changed |= recomputeConditions(function);
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
