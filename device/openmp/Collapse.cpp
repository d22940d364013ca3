// Clang counts a collapsed nest with one 64-bit number, and finds the loops' own counters by
// dividing it: by the iterations inside the outermost loop, the remainder by those inside the next,
// and so on. A GPU has no instruction for that.
//
// The number grows by a fixed step, so the first quotient and remainder can be stepped like two
// digits, with a carry. The remainder usually fits in 32 bits, which makes the further divisions
// cheap. Nothing here depends on the divisions being clang's: it holds for any divisor that the
// loop does not change.

#include "device/openmp/Collapse.h"

#include "common/abi/Processor.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/DemandedBits.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// One division of the chain. Each divides the remainder of the one before.
struct Level {
  Value *divisor = nullptr;
  bool isSigned = false;
  /// The loop runs only if the lower 32 bits of the divisor are a positive number.
  bool isPositiveIn32Bits = false;
  SmallVector<Instruction *, 1> quotients;
  /// These compute the remainder, or its lower bits.
  SmallVector<Instruction *, 2> remainders;
};

bool isQuotient(const Instruction &instruction) {
  return is_contained({Instruction::SDiv, Instruction::UDiv}, instruction.getOpcode());
}

bool isSignedDivision(const Instruction &instruction) {
  return is_contained({Instruction::SDiv, Instruction::SRem}, instruction.getOpcode());
}

/// The optimiser rearranges sums and products, so they are compared as LLVM's expressions.
SmallVector<Level> findLevels(PHINode &counter, const Loop &loop, ScalarEvolution &evolution) {
  SmallVector<Instruction *> arithmetic;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &instruction : *block)
      if (isa<BinaryOperator>(instruction) && instruction.getType()->isIntegerTy() &&
          instruction.getType()->getIntegerBitWidth() <= 64)
        arithmetic.push_back(&instruction);

  SmallVector<Level> levels;
  SmallPtrSet<const SCEV *, 2> dividend = {evolution.getSCEV(&counter)};
  for (;;) {
    Level level;
    SmallPtrSet<const SCEV *, 2> remainder;
    for (Instruction *division : arithmetic) {
      Value *divisor = division->getOperand(1);
      if (!division->isIntDivRem() || isa<Constant>(divisor) || !loop.isLoopInvariant(divisor) ||
          !dividend.contains(evolution.getSCEV(division->getOperand(0))) ||
          (level.divisor &&
           (level.divisor != divisor || level.isSigned != isSignedDivision(*division))))
        continue;
      level.divisor = divisor, level.isSigned = isSignedDivision(*division);
      const SCEV *result = evolution.getSCEV(division);
      if (isQuotient(*division)) {
        level.quotients.push_back(division);
        result = evolution.getMinusSCEV(evolution.getSCEV(division->getOperand(0)),
                                        evolution.getMulExpr(result, evolution.getSCEV(divisor)));
      }
      remainder.insert(result);
    }
    erase_if(arithmetic, [&](Instruction *candidate) {
      bool isRemainder = any_of(remainder, [&](const SCEV *whole) {
        return evolution.getSCEV(candidate) ==
               evolution.getTruncateOrNoop(whole, candidate->getType());
      });
      if (isRemainder && !is_contained(level.quotients, candidate))
        level.remainders.push_back(candidate);
      return isRemainder || is_contained(level.quotients, candidate);
    });
    if (!level.divisor)
      break;
    const SCEV *low = evolution.getTruncateExpr(evolution.getSCEV(level.divisor),
                                                Type::getInt32Ty(counter.getContext()));
    level.isPositiveIn32Bits = evolution.isLoopEntryGuardedByCond(
        &loop, ICmpInst::ICMP_SGT, low, evolution.getZero(low->getType()));
    levels.push_back(std::move(level));
    dividend = std::move(remainder);
  }
  return levels;
}

/// A divisor as the code before the loop prepares it. The loop may never use it, so it may be 0 or
/// undefined.
class Divisor {
public:
  Divisor(const Level &level, IRBuilder<> &before) {
    const Function &function = *before.GetInsertBlock()->getParent();
    const DataLayout &layout = function.getParent()->getDataLayout();
    bool isUnsigned32 = computeKnownBits(level.divisor, layout).countMaxActiveBits() <= 32;
    bool isSigned32 = level.isSigned && ComputeMaxSignificantBits(level.divisor, layout) <= 32;
    Type *type = isUnsigned32 || isSigned32 ? before.getInt32Ty() : before.getInt64Ty();
    Value *one = ConstantInt::get(type, 1), *zero = ConstantInt::get(type, 0);
    size = before.CreateFreeze(before.CreateTrunc(level.divisor, type));
    isNegative = before.getFalse();
    bool isPositive = isNarrow() && level.isPositiveIn32Bits;
    if (level.isSigned && !isUnsigned32 && !isPositive) {
      isNegative = before.CreateICmpSLT(size, zero);
      size = before.CreateBinaryIntrinsic(Intrinsic::abs, size, before.getFalse());
    }
    if (!isPositive)
      size = before.CreateBinaryIntrinsic(Intrinsic::umax, size, one);
    const Processor *processor =
        Processor::find(function.getFnAttribute("target-cpu").getValueAsString());
    if (isNarrow() && processor && processor->hasFastDoubles())
      reciprocal = findReciprocal(before);
  }

  bool isNarrow() const { return size->getType()->isIntegerTy(32); }

  /// Returns the quotient by `size`, in the dividend's type, and the remainder in that of `size`.
  std::pair<Value *, Value *> divide(Value *dividend, IRBuilder<> &builder) const {
    Type *type = dividend->getType()->isIntegerTy(32) ? size->getType() : dividend->getType();
    Value *number = builder.CreateZExt(dividend, type), *by = builder.CreateZExt(size, type);
    Value *quotient =
        reciprocal && type->isIntegerTy(32)
            ? builder.CreateFPToUI(
                  builder.CreateFMul(builder.CreateUIToFP(number, reciprocal->getType()),
                                     reciprocal),
                  type)
            : builder.CreateUDiv(number, by);
    Value *remainder = builder.CreateSub(number, builder.CreateMul(quotient, by));
    return {builder.CreateTrunc(quotient, dividend->getType()),
            builder.CreateTrunc(remainder, size->getType())};
  }

  Value *withSign(Value *quotient, Type *type, IRBuilder<> &builder) const {
    Value *mask = builder.CreateSExt(isNegative, type);
    return builder.CreateSub(builder.CreateXor(builder.CreateZExtOrTrunc(quotient, type), mask),
                             mask);
  }

  Value *size;

private:
  /// The product with a 32-bit number truncates to the exact quotient if the reciprocal is too
  /// large by less than 2^-32 of itself. The hardware's is good to 2^-23, and a Newton step squares
  /// that.
  Value *findReciprocal(IRBuilder<> &before) const {
    constexpr double slightlyOverOne = 1 + 0x1p-36;
    Type *real = before.getDoubleTy();
    Value *number = before.CreateUIToFP(size, real);
    Value *guess = before.CreateUnaryIntrinsic(Intrinsic::amdgcn_rcp, number);
    Value *error = before.CreateIntrinsic(
        real, Intrinsic::fma,
        {before.CreateFNeg(number), guess, ConstantFP::get(real, slightlyOverOne)});
    return before.CreateIntrinsic(real, Intrinsic::fma, {guess, error, guess});
  }

  Value *isNegative, *reciprocal = nullptr;
};

class Stepper {
public:
  Stepper(const SteppedCounter &counter, const Loop &loop)
      : counter(counter), loop(loop), before(loop.getLoopPredecessor()->getTerminator()),
        inside(loop.getHeader(), loop.getHeader()->getFirstInsertionPt()),
        latch(loop.getLoopLatch()->getTerminator()) {}

  /// The quotients come last, as their width depends on what still uses them then.
  void rewrite(ArrayRef<Level> levels, function_ref<Type *(const Level &)> typeOfQuotient) {
    Value *remainder = nullptr;
    SmallVector<std::pair<const Level *, MakeQuotient>> quotients;
    for (const Level &level : levels) {
      Divisor divisor(level, before);
      if (!remainder) {
        remainder = stepDigits(divisor, quotients.emplace_back(&level, nullptr).second);
      } else {
        auto [quotient, rest] = divisor.divide(remainder, inside);
        quotients.emplace_back(&level, [=, this, quotient = quotient](Type *type) {
          return divisor.withSign(quotient, type, inside);
        });
        remainder = rest;
      }
      replace(level.remainders, remainder);
    }
    for (auto &[level, make] : quotients)
      replace(level->quotients, make(typeOfQuotient(*level)));
  }

private:
  using MakeQuotient = std::function<Value *(Type *)>;

  /// Returns the remainder.
  Value *stepDigits(const Divisor &divisor, MakeQuotient &makeQuotient) {
    Value *first = counter.value->getIncomingValueForBlock(loop.getLoopPredecessor());
    if (counter.startsLow)
      first = before.CreateTrunc(first, before.getInt32Ty());
    auto [firstHigh, firstLow] = divisor.divide(first, before);
    auto [stepHigh, stepLow] =
        divisor.divide(before.CreateTrunc(counter.step, before.getInt32Ty()), before);
    Value *room = before.CreateSub(divisor.size, stepLow), *carries = nullptr;
    Value *low = addPhi(firstLow, [&](Value *digit) {
      carries = latch.CreateICmpUGE(digit, room);
      return latch.CreateSelect(carries, latch.CreateSub(digit, room),
                                latch.CreateAdd(digit, stepLow));
    });
    makeQuotient = [=, this](Type *type) {
      Value *step = divisor.withSign(stepHigh, type, before);
      Value *one = divisor.withSign(before.getInt32(1), type, before);
      return addPhi(divisor.withSign(firstHigh, type, before), [&](Value *digit) {
        return latch.CreateAdd(latch.CreateAdd(digit, step),
                               latch.CreateSelect(carries, one, Constant::getNullValue(type)));
      });
    };
    return low;
  }

  Value *addPhi(Value *first, function_ref<Value *(Value *)> advance) {
    PHINode *phi = PHINode::Create(first->getType(), 2, "", loop.getHeader()->begin());
    Value *next = advance(phi);
    for (BasicBlock *from : predecessors(loop.getHeader()))
      phi->addIncoming(loop.contains(from) ? next : first, from);
    return phi;
  }

  void replace(ArrayRef<Instruction *> olds, Value *value) {
    for (Instruction *old : olds)
      old->replaceAllUsesWith(inside.CreateZExtOrTrunc(value, old->getType()));
  }

  const SteppedCounter &counter;
  const Loop &loop;
  IRBuilder<> before, inside, latch;
};

/// Returns whether nothing needs them. If so, what is computed from them may now overflow.
bool discardUpperHalves(ArrayRef<Instruction *> quotients, DemandedBits &bits) {
  if (!all_of(quotients, [&](Instruction *quotient) {
        return bits.isInstructionDead(quotient) || bits.getDemandedBits(quotient).isIntN(32);
      }))
    return false;
  SmallSetVector<Instruction *, 8> changed(quotients.begin(), quotients.end());
  for (size_t next = 0; next < changed.size(); ++next)
    for (User *user : changed[next]->users()) {
      auto *step = cast<Instruction>(user);
      step->dropPoisonGeneratingFlags();
      if (step->getType()->isIntegerTy() && !bits.getDemandedBits(step).isAllOnes())
        changed.insert(step);
    }
  return true;
}

} // namespace

void stepCollapsedCounters(ArrayRef<SteppedCounter> counters) {
  for (const SteppedCounter &counter : counters) {
    Function &function = *counter.value->getFunction();
    if (!counter.value->getType()->isIntegerTy(64))
      continue;
    DominatorTree tree(function);
    LoopInfo loops(tree);
    const Loop *loop = loops.getLoopFor(counter.value->getParent());
    if (!loop || loop->getHeader() != counter.value->getParent())
      continue;
    AssumptionCache assumptions(function);
    TargetLibraryInfoImpl libraries(Triple(function.getParent()->getTargetTriple()));
    TargetLibraryInfo library(libraries);
    ScalarEvolution evolution(function, library, assumptions, tree, loops);
    Stepper(counter, *loop)
        .rewrite(findLevels(*counter.value, *loop, evolution), [&](const Level &level) {
          DemandedBits bits(function, assumptions, tree);
          return Type::getIntNTy(function.getContext(),
                                 discardUpperHalves(level.quotients, bits) ? 32 : 64);
        });
  }
}

} // namespace offlink::device
