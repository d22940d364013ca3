// The matrix instructions, v_mfma_TYPE_NxNxK...: D = A * B + C for several blocks at once.
//
// A has N rows and K columns, B has K rows and N columns. Each lane holds a few neighbouring values
// of one row of A, and the same of one column of B. Lanes count through the rows first, then the
// blocks, then the groups of K. C and D have one column a lane; placeOf() gives the rest.

#include "runtime-stubs/interpreter/Syntax.h"
#include "runtime-stubs/interpreter/VectorTable.h"

#include "llvm/ADT/StringSwitch.h"

#include <cmath>

using namespace llvm;

namespace offlink::stubs {
namespace {

enum class Element : uint8_t { I8, F16, Bf16, F32, F64 };

struct MatrixInstruction {
  struct Place {
    unsigned block, row, column;
  };

  Operand d, a, b, c;
  Element element;
  unsigned size, depth;
  /// cbsz and abid: each group of 2^cbsz blocks uses the A of its block number abid.
  unsigned broadcastBits, broadcastBlock;
  /// blgp: which lanes of B are read.
  unsigned pattern;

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

  double input(const Wave &wave, const Operand &matrix, unsigned lane, unsigned index) const {
    const Row *rows = &wave.vectors[matrix.index];
    uint64_t bits = matrix.count == 2 ? loadLane<uint64_t>(rows, lane) : rows[0][lane];
    switch (element) {
    case Element::I8:
      return extractField(int32_t(bits), 8 * index, 8);
    case Element::F16:
      return fromBits<Half>(bits >> 16 * index);
    case Element::Bf16:
      return fromBits<float>(bits >> 16 * index << 16);
    case Element::F32:
      return fromBits<float>(bits);
    case Element::F64:
      break;
    }
    return fromBits<double>(bits);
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
        for (unsigned k = 0; k < depth; ++k) {
          unsigned group = k / perLane * lanesPerGroup;
          double x = input(wave, a, group + blockOfA * size + row, k % perLane);
          double y = input(wave, b, laneOfB(group + block * size + column), k % perLane);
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

} // namespace

Action bindMatrix(Syntax &syntax) {
  StringRef name = syntax.mnemonic;
  if (!name.consume_front("v_mfma_") || syntax.operands.size() != 4)
    return nullptr;
  name = name.split('_').second;
  name.consume_back("_1k");
  unsigned size = 0, depth = 0;
  if (name.consumeInteger(10, size))
    return nullptr;
  name = name.rsplit('x').second;
  if (name.consumeInteger(10, depth))
    return nullptr;
  Element element = StringSwitch<Element>(name)
                        .Case("i8", Element::I8)
                        .Case("f16", Element::F16)
                        .Case("bf16", Element::Bf16)
                        .Case("f64", Element::F64)
                        .Default(Element::F32);
  const auto &operands = syntax.operands;
  return MatrixInstruction{operands[0],
                           operands[1],
                           operands[2],
                           operands[3].as(element == Element::F64 ? Type::F64 : Type::F32),
                           element,
                           size,
                           depth,
                           unsigned(syntax.takeNumber("cbsz").value_or(0)),
                           unsigned(syntax.takeNumber("abid").value_or(0)),
                           unsigned(syntax.takeNumber("blgp").value_or(0))};
}

} // namespace offlink::stubs
