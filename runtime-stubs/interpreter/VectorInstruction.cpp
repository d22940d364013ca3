// Executes a vector ALU instruction: fetch the sources, compute, adjust, write the active lanes.

#include "runtime-stubs/interpreter/VectorInstruction.h"

#include "llvm/ADT/Twine.h"

#include <cfenv>

namespace offlink::stubs {
namespace {

using RowPair = std::array<Row, 2>;

/// Four lanes in one of the host's vector registers. Compilers do not find these loops by
/// themselves.
using Quad [[gnu::vector_size(16), gnu::may_alias]] = uint32_t;

Quad *quadsOf(Row &row) { return reinterpret_cast<Quad *>(&row); }
const Quad *quadsOf(const Row &row) { return reinterpret_cast<const Quad *>(&row); }

/// For each four bits of a mask, all ones or zero for each of their lanes.
alignas(Quad) constexpr auto expandedMasks = [] {
  Row table = {};
  for (unsigned entry = 0; entry < table.size(); ++entry)
    table[entry] = entry / 4 >> entry % 4 & 1 ? ~0u : 0;
  return table;
}();

/// Calls `visit` with each quad's number and its part of `mask`.
template <class F> void forEachQuad(uint64_t mask, LaneRange lanes, F visit) {
  mask >>= lanes.begin % maxWaveSize;
  for (size_t quad = lanes.begin / 4; quad < lanes.end / 4; quad += 2, mask >>= 8) {
    visit(quad, quadsOf(expandedMasks)[mask & 15]);
    visit(quad + 1, quadsOf(expandedMasks)[mask >> 4 & 15]);
  }
}

uint64_t collectMask(const Row &row, LaneRange lanes) {
  uint64_t mask = 0;
  for (size_t half = lanes.begin / 32; half * 32 < lanes.end; ++half) {
    Quad bits = {};
    for (unsigned quad = 0; quad < 8; ++quad)
      bits |= quadsOf(row)[8 * half + quad] & Quad{1, 2, 4, 8} << 4 * quad;
    mask |= uint64_t(bits[0] | bits[1] | bits[2] | bits[3]) << 32 * half;
  }
  return mask;
}

/// Gives every lane the value of an operand that is not a vector register.
void broadcast(uint64_t value, Type type, RowPair &rows, LaneRange lanes) {
  if (type == Type::Mask)
    return forEachQuad(value, lanes,
                       [&](size_t quad, Quad bits) { quadsOf(rows[0])[quad] = bits; });
  rows[0].fill(value);
  if (isWide(type))
    rows[1].fill(value >> 32);
}

void writeLanes(const Row *values, Row *target, unsigned rowCount, uint64_t mask, LaneRange lanes) {
  for (unsigned row = 0; row < rowCount; ++row) {
    if (mask == ~uint64_t(0)) {
      target[row] = values[row];
      continue;
    }
    forEachQuad(
        mask, lanes,
        [from = quadsOf(values[row]), to = quadsOf(target[row])](size_t quad, Quad selected) {
          to[quad] ^= (to[quad] ^ from[quad]) & selected;
        });
  }
}

void alter(const Source &source, RowPair &rows, LaneRange lanes) {
  auto take = [&](uint32_t bits, Field field) -> uint32_t {
    if (source.operand.signExtend)
      return extractField(int32_t(bits), field.offset, field.width);
    return extractField(bits, field.offset, field.width);
  };
  Row &top = rows[isWide(source.type)];
  if (source.upperField)
    lanes.forEach([&](size_t lane) {
      top[lane] = take(top[lane], source.field) | take(top[lane], *source.upperField) << 16;
    });
  else if (!source.field.isWhole())
    lanes.forEach([&](size_t lane) { top[lane] = take(top[lane], source.field); });
  if (source.widensHalf)
    lanes.forEach([&](size_t lane) { top[lane] = toBits(float(fromBits<Half>(top[lane]))); });
  lanes.forEach([&top, kept = ~source.cleared, flipped = source.flipped](size_t lane) {
    top[lane] = (top[lane] & kept) ^ flipped;
  });
}

/// Leaves only the sign of each value whose exponent is zero.
void flushDenormals(RowPair &rows, Type type) {
  if (type == Type::F32) {
    for (uint32_t &bits : rows[0])
      bits &= bits & 0x7f800000 ? ~0u : 0x80000000;
  } else if (type == Type::F64) {
    for (unsigned lane = 0; lane < maxWaveSize; ++lane)
      if (!(rows[1][lane] & 0x7ff00000))
        storeLane(rows.data(), lane, uint64_t(rows[1][lane] >> 31) << 63);
  } else {
    for (uint32_t &bits : rows[0])
      bits &= (bits & 0x7c00 ? 0xffff : 0x8000) | (bits & 0x7c000000 ? 0xffff0000 : 0x80000000);
  }
}

template <class T>
void scaleAndClamp(const VectorInstruction &instruction, Row *rows, LaneRange lanes) {
  for (size_t lane = lanes.begin; lane < lanes.end; ++lane) {
    double value = loadLane<T>(rows, lane) * instruction.scale;
    if (instruction.clampsFloat)
      value = value > 0 ? std::min(value, 1.0) : 0;
    storeLane(rows, lane, T(value));
  }
}

/// Applies a wave's rounding mode to the host's arithmetic while it lives.
class Rounding {
public:
  Rounding(uint32_t mode, Type result) : changed(mode & RoundingBits) {
    static constexpr int directions[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    if (changed)
      std::fesetround(directions[(result == Type::F32 ? mode : mode >> 2) & 3]);
  }
  Rounding(const Rounding &) = delete;
  Rounding &operator=(const Rounding &) = delete;
  ~Rounding() {
    if (changed)
      std::fesetround(FE_TONEAREST);
  }

private:
  bool changed;
};

/// One execution of an instruction by a wave.
class Execution {
public:
  Execution(const VectorInstruction &instruction, Wave &wave)
      : instruction(instruction), operation(*instruction.operation), wave(wave),
        written(wave.exec()), lanes(written) {}

  void run() {
    alignas(64) LaneResults results;
    compute(instruction.sources, results);
    if (instruction.upperSources)
      computeUpperHalf(results);
    if (operation.result != Type::Mask)
      writeValue(results.value);
    if (operation.hasFlag)
      writeFlag(collectMask(results.flag, lanes) & written);
  }

private:
  bool flushes(Type type, ModeBits keepSingle, ModeBits keepOther) const {
    return isFloat(type) && instruction.obeysDenormalMode &&
           !(wave.mode & (type == Type::F32 ? keepSingle : keepOther));
  }

  void permute(const Row *from, RowPair &to, unsigned rowCount) {
    const LanePermutation &permutation = *instruction.permutation;
    uint64_t exec = permutation.readsInactive ? ~uint64_t(0) : wave.exec();
    written &= permutation.writable;
    for (unsigned lane = 0; lane < maxWaveSize; ++lane) {
      unsigned other = permutation.from[lane];
      bool present = other != LanePermutation::noLane && (exec >> other & 1);
      for (unsigned row = 0; row < rowCount; ++row)
        to[row][lane] = present ? from[row][other] : 0;
      if (!present && !permutation.missingIsZero)
        written &= ~(uint64_t(1) << lane);
    }
  }

  /// The rows that hold a source's values: its own registers if they will do, else `copy`.
  const Row *fetch(const Source &source, bool permuted, RowPair &copy) {
    unsigned rowCount = 1 + isWide(source.type);
    bool flushed = flushes(source.type, KeepSingleDenormalInputs, KeepOtherDenormalInputs);
    if (source.operand.isVector()) {
      const Row *rows = &wave.vectors[source.operand.index];
      if (permuted)
        permute(rows, copy, rowCount);
      else if (source.isAltered() || flushed)
        std::copy_n(rows, rowCount, copy.begin());
      else
        return rows;
    } else {
      broadcast(source.operand.read(wave), source.type, copy, lanes);
    }
    if (source.isAltered())
      alter(source, copy, lanes);
    if (flushed)
      flushDenormals(copy, source.type);
    return copy.data();
  }

  void compute(const Sources &sources, LaneResults &results) {
    alignas(64) std::array<RowPair, maxSources> copies;
    std::array<const Row *, maxSources> rows = {};
    for (unsigned i = 0; i < operation.sourceCount; ++i)
      rows[i] = fetch(sources[i], i == 0 && instruction.permutation, copies[i]);
    Rounding rounding(wave.mode, operation.result);
    operation.compute(rows[0], rows[1], rows[2], &results, lanes);
    if (instruction.clampsFloat || instruction.scale != 1) {
      auto *adjust = operation.result == Type::F16   ? scaleAndClamp<Half>
                     : operation.result == Type::F32 ? scaleAndClamp<float>
                                                     : scaleAndClamp<double>;
      adjust(instruction, results.value.data(), lanes);
    }
    if (flushes(operation.result, KeepSingleDenormalResults, KeepOtherDenormalResults))
      flushDenormals(results.value, operation.result);
  }

  void computeUpperHalf(LaneResults &results) {
    alignas(64) LaneResults upper;
    compute(*instruction.upperSources, upper);
    if (isNarrow(operation.result))
      lanes.forEach([&](size_t lane) { results.value[0][lane] |= upper.value[0][lane] << 16; });
    else
      results.value[1] = upper.value[0];
  }

  void placeInField(Row &value, const Row &old) const {
    Field field = instruction.resultField;
    uint32_t inside = bitFieldMask<uint32_t>(field.width, field.offset);
    bool extends = instruction.rest == VectorInstruction::Rest::SignExtend;
    uint32_t kept = instruction.rest == VectorInstruction::Rest::Preserve ? ~inside : 0;
    lanes.forEach([&](size_t lane) {
      uint32_t extended = extractField(int32_t(value[lane]), 0, field.width) << field.offset;
      value[lane] = (extends ? extended : extended & inside) | (old[lane] & kept);
    });
  }

  void writeValue(RowPair &value) {
    Row *target = &wave.vectors[instruction.result.index];
    if (!instruction.resultField.isWhole())
      placeInField(value[0], *target);
    writeLanes(value.data(), target, instruction.result.count, written, lanes);
  }

  void writeFlag(uint64_t mask) {
    instruction.flag.writeScalar(wave, mask);
    if (instruction.flagGoesToExec)
      wave.setPair(Exec, mask);
  }

  const VectorInstruction &instruction;
  const VectorOperation &operation;
  Wave &wave;
  uint64_t written;
  LaneRange lanes;
};

/// After s_set_gpr_idx_on, M0 is added to the numbers of the vector registers that it selects.
/// False if that leaves the wave's registers.
bool applyIndex(VectorInstruction &instruction, Wave &wave) {
  uint32_t m0 = wave.scalars[M0];
  for (unsigned i = 0; i <= maxSources; ++i) {
    bool isResult = i == maxSources;
    Operand &operand = isResult ? instruction.result : instruction.sources[i].operand;
    if (!operand.isVector() || !(m0 >> (12 + i) & 1))
      continue;
    operand.index += m0 & 0xff;
    if (operand.index + operand.count <= wave.shared->allotted.vectors)
      continue;
    if (isResult) {
      wave.stop("indexed register v" + llvm::Twine(operand.index) +
                " is beyond the descriptor's count");
      return false;
    }
    // Such a read may be speculative, and hardware answers it with v0.
    operand.index = 0;
  }
  return true;
}

void executeInFull(const VectorInstruction &instruction, Wave &wave) {
  if (!(wave.mode & IndexVectorRegisters))
    return Execution(instruction, wave).run();
  if (VectorInstruction indexed = instruction; applyIndex(indexed, wave))
    Execution(indexed, wave).run();
}

/// Most instructions have no modifier. This form of them is small, since a large kernel is limited
/// by how many of its instructions stay in the host's caches.
struct PlainInstruction {
  const VectorOperation *operation;
  std::array<Operand, maxSources> sources;
  uint16_t result, flag;
  /// None for `null`, and one in a wave of 32.
  uint8_t flagRegisters;
  bool obeysDenormalMode;

  [[gnu::noinline]] void executeInUnusualMode(Wave &wave) const {
    VectorInstruction full = {.operation = operation, .obeysDenormalMode = obeysDenormalMode};
    for (unsigned i = 0; i < maxSources; ++i)
      full.sources[i] = {sources[i], operation->sources[i]};
    full.result = {.kind = Operand::Kind::Vector, .index = result, .count = resultRows()};
    full.flag = flagOperand();
    executeInFull(full, wave);
  }

  Operand flagOperand() const {
    return {.kind = Operand::Kind::Scalar, .index = flag, .count = flagRegisters};
  }

  uint16_t resultRows() const {
    return operation->result == Type::Mask ? 0 : 1 + isWide(operation->result);
  }

  void operator()(Wave &wave) const {
    if ((wave.mode & (DenormalBits | RoundingBits | IndexVectorRegisters)) != DenormalBits)
      return executeInUnusualMode(wave);
    uint64_t exec = wave.exec();
    LaneRange lanes(exec);
    alignas(64) std::array<RowPair, maxSources> copies;
    auto fetch = [&](unsigned i) -> const Row * {
      if (sources[i].isVector())
        return &wave.vectors[sources[i].index];
      if (i < operation->sourceCount)
        broadcast(sources[i].read(wave), operation->sources[i], copies[i], lanes);
      return copies[i].data();
    };
    alignas(64) LaneResults results;
    operation->compute(fetch(0), fetch(1), fetch(2), &results, lanes);
    writeLanes(results.value.data(), &wave.vectors[result], resultRows(), exec, lanes);
    if (flagRegisters)
      flagOperand().writeScalar(wave, collectMask(results.flag, lanes) & exec);
  }
};

} // namespace

Action VectorInstruction::toAction() const {
  if (upperSources || permutation || clampsFloat || scale != 1 || !resultField.isWhole() ||
      flagGoesToExec ||
      std::any_of(sources.begin(), sources.end(), std::mem_fn(&Source::isAltered)))
    return [*this](Wave &wave) { executeInFull(*this, wave); };
  return PlainInstruction{
      operation,           {sources[0].operand, sources[1].operand, sources[2].operand},
      result.index,        flag.index,
      uint8_t(flag.count), obeysDenormalMode};
}

} // namespace offlink::stubs
