// Clang writes such a loop in one of two forms, which the optimiser has since rotated:
//
//     for (i = lower; i <= end; i += stride)                            // with a wider comparison
//     for (; lower <= (upper = min(upper, end)); lower += stride, upper += stride)
//       for (i = lower; i <= upper; ++i)
//
// A chunk has one iteration, so `upper` is `lower`, and the inner loop runs once. Both forms become
//
//     i = lower; do body(i); while ((i += stride) <= end);
//
// with a test that, unlike clang's, no overflow can mislead.

#include "device/openmp/UnitChunks.h"

#include "device/openmp/Collapse.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace offlink::device {
namespace {

using ValueSet = SmallSetVector<Value *, 16>;

/// The comparison by which a rotated loop decides to go on. Null for any other loop.
ICmpInst *latchTestOf(const Loop &loop) {
  BasicBlock *latch = loop.getLoopLatch();
  Value *test = nullptr;
  bool isRotated =
      latch && loop.getLoopPredecessor() && loop.isLoopExiting(latch) &&
      match(latch->getTerminator(), m_Br(m_Value(test), m_BasicBlock(), m_BasicBlock()));
  return isRotated ? dyn_cast<ICmpInst>(test) : nullptr;
}

Value *firstValue(const PHINode &phi, const Loop &loop) {
  return withoutResizing(phi.getIncomingValueForBlock(loop.getLoopPredecessor()));
}

Value *nextValue(const PHINode &phi, const Loop &loop) {
  return withoutResizing(phi.getIncomingValueForBlock(loop.getLoopLatch()));
}

/// Null unless the loop adds one value to the phi.
Value *stepOf(PHINode &phi, const Loop &loop) {
  Value *left = nullptr, *right = nullptr;
  if (!match(nextValue(phi, loop), m_Add(m_Value(left), m_Value(right))))
    return nullptr;
  left = withoutResizing(left), right = withoutResizing(right);
  return left == &phi ? right : right == &phi ? left : nullptr;
}

/// The values that stand for the end of some chunk. The program's own code never sees them.
ValueSet findUpperBounds(const StaticLoop &source) {
  auto isStride = [&](Value *operand) { return withoutResizing(operand) == source.stride; };
  ValueSet bounds;
  bounds.insert(source.upper);
  for (size_t next = 0; next < bounds.size(); ++next)
    for (User *user : bounds[next]->users())
      if (withoutResizing(user) != user || isa<PHINode, SelectInst, MinMaxIntrinsic>(user) ||
          (match(user, m_Add(m_Value(), m_Value())) && any_of(user->operands(), isStride)))
        bounds.insert(user);
  return bounds;
}

/// The phis of the loop that hold the current chunk's only iteration. Empty if it is not the loop
/// over chunks.
SmallVector<PHINode *> findCounters(const Loop &loop, const StaticLoop &source,
                                    const ValueSet &upperBounds) {
  SmallVector<PHINode *> counters;
  ICmpInst *test = latchTestOf(loop);
  if (!test)
    return counters;
  bool isTested = false;
  for (PHINode &phi : loop.getHeader()->phis()) {
    if (!phi.getType()->isIntegerTy())
      continue;
    Value *next = nextValue(phi, loop);
    if (firstValue(phi, loop) == source.lower && stepOf(phi, loop) == source.stride) {
      counters.push_back(&phi);
      isTested |= any_of(test->operands(), [&](Value *v) { return withoutResizing(v) == next; });
    } else if (upperBounds.contains(firstValue(phi, loop)) && upperBounds.contains(next)) {
      counters.push_back(&phi);
    }
  }
  return isTested ? counters : SmallVector<PHINode *>();
}

/// By how much a value of the inner loop's first pass exceeds the chunk's only iteration, if it is
/// that loop's counter or the chunk's end.
std::optional<unsigned> distanceFromChunk(Value *value, const Loop &inner,
                                          ArrayRef<PHINode *> counters,
                                          const ValueSet &upperBounds) {
  value = withoutResizing(value);
  for (PHINode &phi : inner.getHeader()->phis())
    if (Value *step = is_contained(counters, firstValue(phi, inner)) ? stepOf(phi, inner) : nullptr;
        step && match(step, m_One()) && (value == &phi || value == nextValue(phi, inner)))
      return value != &phi;
  bool isBeyond = match(value, m_Add(m_Value(value), m_One()));
  return upperBounds.contains(value) ? std::optional<unsigned>(isBeyond) : std::nullopt;
}

/// Whether the loop is proved to end at its first test. One whose body has been folded into its
/// phis may be unrotated, and then passes through its only block twice.
bool isLoopWithinChunk(const Loop &inner, ArrayRef<PHINode *> counters,
                       const ValueSet &upperBounds) {
  ICmpInst *test = latchTestOf(inner);
  if (!test)
    return false;
  auto left = distanceFromChunk(test->getOperand(0), inner, counters, upperBounds),
       right = distanceFromChunk(test->getOperand(1), inner, counters, upperBounds);
  if (!left || !right)
    return false;
  bool holds = ICmpInst::compare(APInt(8, *left), APInt(8, *right), test->getPredicate());
  return inner.getLoopLatch()->getTerminator()->getSuccessor(!holds) != inner.getHeader();
}

/// The test that follows is unsigned. A signed count leaves room for one team's stride, and no loop
/// lives to see the end of 64 bits.
Value *advance(const StaticLoop &source, PHINode &counter, IRBuilder<> &latch) {
  bool mayWrap = counter.getType()->isIntegerTy(32) && (source.isFused() || !source.isSigned());
  return mayWrap ? latch.CreateBinaryIntrinsic(Intrinsic::uadd_sat, &counter, source.stride)
                 : latch.CreateAdd(&counter, source.stride);
}

Value *tripsOf(const StaticLoop &source, IRBuilder<> &builder) {
  return builder.CreateAdd(source.end, ConstantInt::get(source.end->getType(), 1));
}

/// Before the first iteration clang tests `lower > end`, with both sides widened. Against the trip
/// count, `end` itself need not be computed.
void simplifyFirstTest(const StaticLoop &source) {
  SmallVector<User *> tests(source.lower->users());
  for (User *wide : source.lower->users())
    if (isa<SExtInst, ZExtInst>(wide))
      append_range(tests, wide->users());
  for (User *user : tests) {
    auto *test = dyn_cast<ICmpInst>(user);
    if (!test)
      continue;
    unsigned side = withoutResizing(test->getOperand(1)) == source.lower;
    Value *bound = test->getOperand(!side);
    if ((side ? test->getSwappedPredicate() : test->getPredicate()) != ICmpInst::ICMP_UGT ||
        !isa<Argument>(bound) || bound != withoutResizing(source.end))
      continue;
    IRBuilder<> builder(test);
    test->replaceAllUsesWith(builder.CreateICmpUGE(source.lower, tripsOf(source, builder)));
  }
}

PHINode *replaceCounters(const Loop &loop, const StaticLoop &source, ArrayRef<PHINode *> counters) {
  BasicBlock *header = loop.getHeader();
  Instruction *branch = loop.getLoopLatch()->getTerminator();
  IRBuilder<> before(loop.getLoopPredecessor()->getTerminator()), builder(branch);
  PHINode *counter = PHINode::Create(source.lower->getType(), 2, "", header->begin());
  Value *next = advance(source, *counter, builder);
  Value *goesOn = builder.CreateICmpULT(next, tripsOf(source, before));
  for (BasicBlock *from : predecessors(header))
    counter->addIncoming(loop.contains(from) ? next : source.lower, from);
  branch->replaceUsesOfWith(latchTestOf(loop),
                            branch->getSuccessor(0) == header ? goesOn : builder.CreateNot(goesOn));

  builder.SetInsertPoint(header, header->getFirstInsertionPt());
  // LLVM then steps a pointer for each array, which saves instructions and costs registers. A fused
  // loop often runs only once, and would not earn back their set-up.
  if (source.isSigned() && !source.isFused())
    builder.CreateAssumption(builder.CreateIsNotNeg(counter));
  for (PHINode *old : counters)
    old->replaceAllUsesWith(builder.CreateIntCast(counter, old->getType(), source.isSigned()));
  for (PHINode *old : counters)
    old->eraseFromParent();
  return counter;
}

/// The iterations are spread over a wave's lanes already, which is all that `simd` can ask for. The
/// vectoriser would only warn that it has failed.
void markAsVectorized(const Loop &loop) {
  LLVMContext &context = loop.getHeader()->getContext();
  MDNode *isDone = MDNode::get(
      context, {MDString::get(context, "llvm.loop.isvectorized"),
                ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), 1))});
  loop.setLoopID(
      makePostTransformationMetadata(context, loop.getLoopID(), {"llvm.loop.vectorize."}, isDone));
}

} // namespace

void simplifyUnitChunks(ArrayRef<StaticLoop> sources) {
  if (none_of(sources, std::mem_fn(&StaticLoop::hasUnitChunks)))
    return;
  Function &function = *sources.front().start->getFunction();
  DominatorTree tree(function);
  LoopInfo loops(tree);
  SmallVector<SteppedCounter> stepped;
  SmallVector<Loop *> withinChunks;
  for (const StaticLoop &source : sources) {
    if (!source.hasUnitChunks())
      continue;
    simplifyFirstTest(source);
    ValueSet upperBounds = findUpperBounds(source);
    Loop *around = loops.getLoopFor(source.start->getParent());
    for (Loop *loop : around ? around->getSubLoops() : loops.getTopLevelLoops()) {
      SmallVector<PHINode *> counters = findCounters(*loop, source, upperBounds);
      if (counters.empty())
        continue;
      copy_if(*loop, std::back_inserter(withinChunks),
              [&](const Loop *inner) { return isLoopWithinChunk(*inner, counters, upperBounds); });
      markAsVectorized(*loop);
      bool startsLow = source.isFused() || match(source.begin, m_Zero());
      stepped.push_back({replaceCounters(*loop, source, counters), source.stride, startsLow});
    }
  }
  for (Loop *loop : withinChunks)
    runOnlyOnce(*loop);
  stepCollapsedCounters(stepped);
}

} // namespace offlink::device
