// The search for v_dot4 checks too little. It cuts a 64-bit sum to 32 bits, takes any operation
// between two products for an addition, takes `x & 1023` for a byte, guesses the sign of a factor
// that it has widened, and counts a product once although it is added twice.

#include "workarounds/backend/ByteProducts.h"
#include "workarounds/backend/Repairs.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace offlink::workarounds {

Outcome allowOnlyPlainDotProducts(Module &module) {
  return forbidDotProducts(module, [](Instruction &product, Bits &bits) {
    unsigned width = product.getType()->getScalarSizeInBits();
    auto isByte = [&](const Value *factor) {
      return bits.unsignedWidth(factor) <= 8 || (width == 32 && bits.signedWidth(factor) <= 8);
    };
    return width <= 32 && all_of(product.operands(), isByte) && product.hasOneUse() &&
           match(product.user_back(), m_CombineOr(m_Add(m_Value(), m_Value()),
                                                  m_Intrinsic<Intrinsic::vector_reduce_add>()));
  });
}

} // namespace offlink::workarounds
