// Where the bytes of a v_dot4 come from values of several words, the back end may look for the
// first factor in the word that has the second factor's number. Such values also arise when it
// merges neighbouring loads. The result is right if both factors lie at the same place in their
// values.

#include "workarounds/backend/ByteProducts.h"
#include "workarounds/backend/Repairs.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

#include <set>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace offlink::workarounds {
namespace {

/// A load's offset from its base, its size, its alignment and its address space.
using Access = std::tuple<int64_t, uint64_t, uint64_t, unsigned>;

std::pair<const Value *, Access> describe(const LoadInst &load) {
  const DataLayout &layout = load.getModule()->getDataLayout();
  int64_t offset = 0;
  const Value *base = GetPointerBaseWithConstantOffset(load.getPointerOperand(), offset, layout);
  return {base,
          {offset, layout.getTypeStoreSize(load.getType()), load.getAlign().value(),
           load.getPointerAddressSpace()}};
}

/// Knows which loads the back end may merge.
class Neighbours {
public:
  bool areMergedAlike(const LoadInst &first, const LoadInst &second) {
    const BasicBlock *block = first.getParent();
    if (seen.insert(block).second)
      for (const Instruction &instruction : *block)
        if (const auto *load = dyn_cast<LoadInst>(&instruction)) {
          auto [base, access] = describe(*load);
          accesses[{block, base}].insert(access);
        }
    auto [firstBase, firstAccess] = describe(first);
    auto [secondBase, secondAccess] = describe(second);
    if (block != second.getParent())
      return false;
    const std::set<Access> &firsts = accesses.at({block, firstBase});
    const std::set<Access> &seconds = accesses.at({block, secondBase});
    return (firsts.size() == 1 && seconds.size() == 1) ||
           (firstAccess == secondAccess && firsts == seconds);
  }

private:
  DenseSet<const BasicBlock *> seen;
  DenseMap<std::pair<const BasicBlock *, const Value *>, std::set<Access>> accesses;
};

/// The value that a factor is taken from, and the number of the word within it.
struct Place {
  Value *source;
  uint64_t word;
  /// Whether the source stays apart from the loads beside it, as scalars of a word or more do.
  bool staysApart() const {
    return !source->getType()->isVectorTy() && (source->getType()->getScalarSizeInBits() >= 32 ||
                                                isa<Argument, PHINode, CallInst>(source));
  }
};

Place placeOf(Value *factor) {
  uint64_t bit = 0;
  for (;;) {
    Value *inner = nullptr;
    const APInt *number = nullptr;
    if (match(factor, m_Shr(m_Value(inner), m_APInt(number))))
      bit += number->getLimitedValue(UINT16_MAX);
    else if (match(factor, m_ExtractElt(m_Value(inner), m_APInt(number))) &&
             factor->getType()->getScalarSizeInBits() < 32)
      bit += number->getLimitedValue(UINT16_MAX) * factor->getType()->getScalarSizeInBits();
    else if (match(factor, m_Shl(m_Value(inner), m_APInt(number))))
      bit -= number->getLimitedValue(bit);
    else if (isa<ZExtInst, SExtInst, TruncInst, BitCastInst>(factor))
      inner = cast<Instruction>(factor)->getOperand(0);
    else if (!match(factor, m_And(m_Value(inner), m_Constant())))
      return {factor, bit / 32};
    factor = inner;
  }
}

} // namespace

Outcome allowOnlyParallelDotProducts(Module &module) {
  Neighbours neighbours;
  return forbidDotProducts(module, [&](Instruction &product, Bits &) {
    Place first = placeOf(product.getOperand(0)), second = placeOf(product.getOperand(1));
    if (first.word != second.word)
      return false;
    const auto *firstLoad = dyn_cast<LoadInst>(first.source);
    const auto *secondLoad = dyn_cast<LoadInst>(second.source);
    return (first.staysApart() && second.staysApart()) ||
           (firstLoad && secondLoad && neighbours.areMergedAlike(*firstLoad, *secondLoad));
  });
}

} // namespace offlink::workarounds
