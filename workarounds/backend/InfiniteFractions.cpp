// `fmin(x - floor(x), c)`, with the last number below 1, becomes v_fract. For an infinite `x` that
// gives NaN instead of `c`. The back end does not recognise the operands in the other order.

#include "workarounds/backend/Repairs.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#if __has_include("llvm/Support/KnownFPClass.h")
#include "llvm/Support/KnownFPClass.h"
#endif

using namespace llvm;
using namespace llvm::PatternMatch;

namespace offlink::workarounds {
namespace {

/// Whether `result` is only used where `x` is finite, as in the device library's `fract`.
bool isDroppedForInfinity(Value *result, Value *x) {
  return all_of(result->uses(), [&](Use &use) {
    auto *choice = dyn_cast<SelectInst>(use.getUser());
    if (!choice)
      return false;
    auto *test = dyn_cast<FCmpInst>(choice->getCondition());
    const APFloat *limit = nullptr;
    if (test && match(test->getOperand(0), m_FAbs(m_Specific(x))) &&
        match(test->getOperand(1), m_APFloat(limit)) && limit->isPosInfinity())
      return FCmpInst::compare(*limit, *limit, test->getPredicate()) != (use.getOperandNo() == 1);
    return isDroppedForInfinity(choice, x);
  });
}

bool isLastBelowOne(APFloat number) {
  number.next(/*nextDown=*/false);
  return number.isExactlyValue(1);
}

} // namespace

Outcome keepFractionsOfInfinity(Module &module) {
  bool changed = false;
  for (Function &function : module)
    for (Instruction &least : instructions(function)) {
      Value *difference = nullptr, *x = nullptr;
      const APFloat *limit = nullptr;
      if (!match(&least, m_Intrinsic<Intrinsic::minnum>(m_Value(difference), m_APFloat(limit))) ||
          !match(difference, m_FSub(m_Value(x), m_Intrinsic<Intrinsic::floor>(m_Deferred(x)))) ||
          !isLastBelowOne(*limit) || cast<Instruction>(difference)->hasNoInfs() ||
          computeKnownFPClass(x, module.getDataLayout()).isKnownNeverInfinity() ||
          isDroppedForInfinity(&least, x))
        continue;
      least.getOperandUse(0).swap(least.getOperandUse(1));
      changed = true;
    }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
