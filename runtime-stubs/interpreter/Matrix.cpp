// CDNA's matrix instructions, v_mfma_TYPE_NxNxK...: D = A * B + C for several blocks at once.
//
// A has N rows and K columns, B has K rows and N columns. Each lane holds a few neighbouring values
// of one row of A, and the same of one column of B. Lanes count through the rows first, then the
// blocks, then the groups of K. C and D have one column a lane; placeOf() gives the rest.
//
// v_smfmac has one block and adds to D. Its A has only two of every four neighbouring values, and
// in the place of C comes a register with two bits for each, which say where it belongs.

#include "runtime-stubs/interpreter/MatrixElement.h"
#include "runtime-stubs/interpreter/Syntax.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

struct MatrixInstruction {
  struct Place {
    unsigned block, row, column;
  };

  Operand d, a, b, c;
  /// Those of A and B differ only as the two floats of eight bits do.
  Element element, elementOfB;
  unsigned size, depth;
  /// cbsz and abid: each group of 2^cbsz blocks uses the A of its block number abid.
  unsigned broadcastBits, broadcastBlock;
  /// blgp: which lanes of B are read.
  unsigned pattern;
  /// A bit each for A, B and C.
  unsigned negations;
  /// For a sparse A: the register that places its values, and the first bit of it that counts.
  Operand positions;
  unsigned firstPositionBit;

  unsigned registersPerResult() const { return element == Element::F64 ? 2 : 1; }
  unsigned resultsPerLane() const { return d.count / registersPerResult(); }
  unsigned blocks() const { return resultsPerLane() * maxWaveSize / (size * size); }

  Place placeOf(unsigned lane, unsigned result) const {
    unsigned column = lane % size, laneGroup = lane / size;
    if (element == Element::F64)
      return size == 4 ? Place{laneGroup % 4, lane / 16, column}
                       : Place{0, 4 * result + laneGroup, column};
    // Rows go in fours: through a lane's registers, then across lanes, then on through registers.
    unsigned position = result % 4 + 4 * (laneGroup + result / 4 * (maxWaveSize / size));
    return {position / size, position % size, column};
  }

  unsigned laneOfB(unsigned lane) const {
    if (pattern == 3)
      return (lane + 16) % maxWaveSize;
    if (pattern >= 4)
      return lane % 16 + 16 * (pattern - 4);
    return pattern == 0 ? lane : lane % 32 + 32 * (pattern - 1);
  }

  /// Which of a lane's values of B goes with a value of A.
  unsigned partnerOf(const Wave &wave, unsigned laneOfA, unsigned index) const {
    if (!positions.isVector())
      return index;
    return index / 2 * 4 +
           extractField(positions.readLane(wave, laneOfA), firstPositionBit + 2 * index, 2);
  }

  template <class T> void compute(const Wave &wave, Row *results) const {
    unsigned lanesPerGroup = size * blocks(), perLane = depth * lanesPerGroup / maxWaveSize;
    for (unsigned result = 0; result < resultsPerLane(); ++result)
      for (unsigned lane = 0; lane < maxWaveSize; ++lane) {
        unsigned offset = result * registersPerResult();
        auto [block, row, column] = placeOf(lane, result);
        unsigned blockOfA = (block >> broadcastBits << broadcastBits | broadcastBlock) % blocks();
        T sum = c.isVector() ? loadLane<T>(&wave.vectors[c.index + offset], lane)
                             : fromBits<T>(c.read(wave));
        if (negations & 4)
          sum = -sum;
        for (unsigned k = 0; k < depth; ++k) {
          unsigned group = k / perLane * lanesPerGroup;
          unsigned laneOfA = group + blockOfA * size + row;
          double x = readElement(element, &wave.vectors[a.index], laneOfA, k % perLane);
          double y = readElement(elementOfB, &wave.vectors[b.index],
                                 laneOfB(group + block * size + column),
                                 partnerOf(wave, laneOfA, k % perLane));
          if ((negations ^ negations >> 1) & 1)
            x = -x;
          if constexpr (std::is_integral_v<T>)
            sum += int32_t(x * y);
          else
            sum = std::fma(T(x), T(y), sum);
        }
        storeLane(results + offset, lane, sum);
      }
  }

  /// Ignores EXEC.
  void operator()(Wave &wave) const {
    std::array<Row, 32> results;
    if (element == Element::I8)
      compute<uint32_t>(wave, results.data());
    else if (element == Element::F64)
      compute<double>(wave, results.data());
    else
      compute<float>(wave, results.data());
    std::copy_n(results.begin(), d.count, &wave.vectors[d.index]);
  }
};

/// From `16x16x4f32`, `16x16x4_4b_f16` or `16x16x32_fp8_bf8`.
bool parseShape(StringRef name, MatrixInstruction &instruction) {
  name.consume_back("_1k");
  if (name.consumeInteger(10, instruction.size) || !name.consume_front("x"))
    return false;
  name = name.split('x').second;
  if (name.consumeInteger(10, instruction.depth))
    return false;
  name.consume_front("_");
  // The registers tell how many blocks there are.
  if (name.contains("b_"))
    name = name.split('_').second;
  auto [first, second] = name.split('_');
  std::optional<Element> ofA = parseElement(first),
                         ofB = second.empty() ? ofA : parseElement(second);
  if (!ofA || !ofB)
    return false;
  instruction.element = *ofA;
  instruction.elementOfB = *ofB;
  return true;
}

} // namespace

Action bindMatrix(Syntax &syntax) {
  StringRef name = syntax.mnemonic;
  const auto &operands = syntax.operands;
  bool isSparse = name.consume_front("v_smfmac_");
  if ((!isSparse && !name.consume_front("v_mfma_")) || operands.size() != 4)
    return nullptr;
  MatrixInstruction instruction = {operands[0], operands[1], operands[2]};
  if (!parseShape(name.split('_').second, instruction))
    return nullptr;
  unsigned cbsz = syntax.takeNumber("cbsz").value_or(0),
           abid = syntax.takeNumber("abid").value_or(0);
  if (isSparse) {
    instruction.c = instruction.d;
    instruction.positions = operands[3];
    instruction.depth /= 2;
    unsigned bitsPerLane = 2 * instruction.depth * instruction.size / maxWaveSize;
    instruction.firstPositionBit = cbsz == 0 ? abid * bitsPerLane % 32 : 0;
    return instruction;
  }
  instruction.c = operands[3].as(instruction.element == Element::F64 ? Type::F64 : Type::F32);
  instruction.broadcastBits = cbsz;
  instruction.broadcastBlock = abid;
  instruction.pattern = syntax.takeNumber("blgp").value_or(0);
  instruction.negations = syntax.takeList("neg").value_or(0);
  return instruction;
}

} // namespace offlink::stubs
