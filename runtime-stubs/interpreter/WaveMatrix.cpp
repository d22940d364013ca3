// RDNA's matrix instructions, v_wmma_RESULT_16x16x16_TYPE: D = A * B + C.
//
// Each lane holds a whole row of A and a whole column of B, so every 16 lanes have a copy of both.
// C and D have one column a lane, and their rows go across those groups first, then on through
// the registers. A result of 16 bits takes the half of its register that op_sel names.

#include "runtime-stubs/interpreter/MatrixElement.h"
#include "runtime-stubs/interpreter/Syntax.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

constexpr unsigned size = 16;

struct WaveMatrixInstruction {
  Operand d, a, b, c;
  Element elementOfA, elementOfB;
  /// Nothing for integers.
  std::optional<Element> result;
  bool isHighHalf, saturates;
  /// For floats, a bit each for A, B and C: neg_lo and neg_hi. They negate the even and the odd
  /// values of A and B. Of C, the second takes the magnitude.
  std::array<unsigned, 2> negations;

  double product(const Wave &wave, unsigned laneOfA, unsigned laneOfB, unsigned k) const {
    double exact = readElement(elementOfA, &wave.vectors[a.index], laneOfA, k) *
                   readElement(elementOfB, &wave.vectors[b.index], laneOfB, k);
    return (negations[k % 2] ^ negations[k % 2] >> 1) & 1 ? -exact : exact;
  }

  double addend(const Wave &wave, unsigned row, unsigned lane) const {
    if (c.kind == Operand::Kind::Real && result)
      return fromBits<double>(c.value);
    Row bits;
    bits[0] = c.isVector() ? wave.vectors[c.index + row][lane] : c.as(Type::Int32).read(wave);
    return result ? readElement(*result, &bits, 0, isHighHalf && c.isVector()) : int32_t(bits[0]);
  }

  uint32_t encode(double sum, uint32_t old) const {
    if (!result)
      return saturates ? saturate<int32_t>(sum) : int64_t(sum);
    if (result == Element::F32)
      return toBits(float(sum));
    uint32_t half = result == Element::F16 ? Half(sum).bits : toBrainFloat(float(sum));
    return isHighHalf ? half << 16 | (old & 0xffff) : half | (old & 0xffff0000);
  }

  /// Ignores EXEC.
  void operator()(Wave &wave) const {
    unsigned waveSize = wave.shared->isa.waveSize, groups = waveSize / size;
    std::array<Row, size / 2> results;
    for (unsigned row = 0; row < size / groups; ++row) {
      results[row] = wave.vectors[d.index + row];
      for (unsigned lane = 0; lane < waveSize; ++lane) {
        double sum = addend(wave, row, lane);
        sum = negations[1] & 4 ? std::abs(sum) : sum;
        sum = negations[0] & 4 ? -sum : sum;
        unsigned group = lane / size;
        for (unsigned k = 0; k < size; ++k)
          sum += product(wave, group * size + row * groups + group, lane, k);
        results[row][lane] = encode(sum, results[row][lane]);
      }
    }
    std::copy_n(results.begin(), size / groups, &wave.vectors[d.index]);
  }
};

} // namespace

Action bindWaveMatrix(Syntax &syntax) {
  StringRef name = syntax.mnemonic;
  const auto &operands = syntax.operands;
  if (!name.consume_front("v_wmma_") || operands.size() != 4)
    return nullptr;
  auto [resultName, typeName] = name.split("_16x16x16_");
  // For integers, neg_lo says which sources are signed.
  unsigned low = syntax.takeList("neg_lo").value_or(0);
  std::optional<Element> ofA = parseElement(typeName, low & 1),
                         ofB = parseElement(typeName, low & 2);
  if (!ofA || !ofB)
    return nullptr;
  WaveMatrixInstruction instruction = {
      operands[0], operands[1], operands[2], operands[3], *ofA, *ofB, parseElement(resultName)};
  if (isInteger(*ofA))
    instruction.saturates = syntax.takeFlag("clamp");
  else
    instruction.negations = {low, syntax.takeList("neg_hi").value_or(0)};
  if (resultName.ends_with("16"))
    instruction.isHighHalf = syntax.takeList("op_sel").value_or(0) & 4;
  return instruction;
}

} // namespace offlink::stubs
