#include "runtime-stubs/sanitizer/Twin.h"

#include "runtime-stubs/interpreter/VectorTable.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

constexpr Operand vcc = {.kind = Operand::Kind::Scalar, .index = Vcc, .count = 2};

/// All ones in each byte that is not zero.
uint64_t wholeBytes(uint64_t bits) {
  uint64_t mask = 0;
  for (unsigned shift = 0; shift < 64; shift += 8)
    mask |= uint64_t(bits >> shift & 0xff ? 0xff : 0) << shift;
  return mask;
}

uint64_t valueOf(const Operand &operand, const Wave &wave, unsigned lane) {
  return operand.isVector() && operand.count == 2
             ? loadLane<uint64_t>(&wave.vectors[operand.index], lane)
         : operand.isVector() ? operand.readLane(wave, lane)
                              : operand.read(wave);
}

/// Two values seldom fall on both sides of a comparison. These are the lanes in which another value
/// of the differing bytes would: the others are equal, or there are no others.
uint64_t findUndecided(const Comparison &comparison, const Wave &wave, const Wave &twin) {
  uint64_t used =
      bitFieldMask<uint64_t>(8 * (comparison.bytes ? comparison.bytes : 4) - 1, 0) * 2 + 1;
  uint64_t undecided = 0;
  for (unsigned lane : LanesOf(comparison.result.kind == Operand::Kind::Off ? 1 : wave.exec())) {
    auto unlikeBits = [&](const Wave &one) {
      return (valueOf(comparison.left, one, lane) ^ valueOf(comparison.right, one, lane)) & used;
    };
    uint64_t unknown = wholeBytes(unlikeBits(wave) ^ unlikeBits(twin));
    bool restIsEqual = comparison.bytes && unknown && !(unlikeBits(wave) & ~unknown);
    undecided |= uint64_t(unknown == used || (comparison.testsEquality && restIsEqual)) << lane;
  }
  return undecided;
}

/// Gives the twin the other outcome in these lanes.
void contradict(const Comparison &comparison, uint64_t lanes, const Wave &wave, Wave &twin) {
  if (comparison.result.kind != Operand::Kind::Scalar) {
    twin.scc = lanes ? !wave.scc : twin.scc;
    return;
  }
  for (unsigned index = comparison.result.index; lanes; ++index, lanes >>= 32)
    twin.scalars[index] = (twin.scalars[index] & ~lanes) | (~wave.scalars[index] & lanes);
}

} // namespace

uint32_t Twin::difference(const Operand &operand, unsigned word, unsigned lane) const {
  if (word >= operand.count || !differing[slotOf(operand) + word])
    return 0;
  return operand.isVector() ? storage->vectors[operand.index + word][lane]
                            : storage->scalars[operand.index + word];
}

const Origin &Twin::originOf(const Operand &operand) const {
  unsigned slot = slotOf(operand);
  while (!differing[slot])
    ++slot;
  return storage->origins[slot];
}

void Twin::set(unsigned slot, uint64_t lanes, const Row &values, const Origin &origin) {
  uint32_t added = 0;
  for (unsigned lane : LanesOf(lanes))
    added |= values[lane];
  if (!added && !differing[slot])
    return;
  if (!storage)
    storage = std::make_unique_for_overwrite<Storage>();
  if (added)
    storage->origins[slot] = origin;
  if (slot >= firstScalarSlot) {
    differing[slot] = (storage->scalars[slot - firstScalarSlot] = added);
    return;
  }
  Row &row = storage->vectors[slot];
  if (!differing[slot])
    row.fill(0);
  for (unsigned lane : LanesOf(lanes))
    row[lane] = values[lane];
  differing[slot] = row != Row();
}

void Twin::clear(const Operand &operand, uint64_t lanes) {
  if (differs(operand))
    for (unsigned word = 0; word < operand.count; ++word)
      set(slotOf(operand) + word, lanes, {}, {});
}

bool Twin::isConcerned(const Effects &effects, const Wave &wave) const {
  if (!storage)
    return false;
  if (effects.isRelative || (wave.mode & IndexVectorRegisters))
    return differing.any();
  return (sccDiffers && effects.kind == Effects::Kind::Scalar) ||
         (effects.readsVcc && differs(vcc)) || differs(effects.late) ||
         any_of(effects.registers, [&](const Operand &operand) { return differs(operand); });
}

/// Results are named first, and their old values count least.
Origin Twin::originOfSources(const Effects &effects) const {
  for (const Operand &operand : reverse(effects.registers))
    if (differs(operand))
      return originOf(operand);
  if (effects.readsVcc && differs(vcc))
    return originOf(vcc);
  return sccOrigin;
}

void Twin::copyTo(Wave &twin, const Wave &wave, ArrayRef<Operand> registers) const {
  for (auto [theirs, own, difference] : zip_equal(twin.scalars, wave.scalars, storage->scalars))
    theirs = own ^ difference;
  for (const Operand &operand : registers)
    for (unsigned slot = operand.index; operand.isVector() && slot < operand.index + operand.count;
         ++slot) {
      twin.vectors[slot] = wave.vectors[slot];
      if (differing[slot])
        for (unsigned lane = 0; lane < maxWaveSize; ++lane)
          twin.vectors[slot][lane] ^= storage->vectors[slot][lane];
    }
  twin.scc = wave.scc != sccDiffers;
  twin.mode = wave.mode;
  twin.pc = wave.pc;
  twin.state = wave.state;
  twin.shared = wave.shared;
}

void Twin::compare(const Wave &twin, const Wave &wave, ArrayRef<Operand> registers,
                   const Origin &origin) {
  for (const Operand &operand : registers)
    for (unsigned index = operand.index; index < operand.index + operand.count; ++index) {
      unsigned slot = slotOf(operand) + index - operand.index;
      Row row = {};
      if (operand.isVector())
        for (unsigned lane = 0; lane < maxWaveSize; ++lane)
          row[lane] = twin.vectors[index][lane] ^ wave.vectors[index][lane];
      else
        row[0] = twin.scalars[index] ^ wave.scalars[index];
      bool isAsBefore = differing[slot] && (operand.isVector() ? row == storage->vectors[index]
                                                               : row[0] == storage->scalars[index]);
      if (isAsBefore)
        continue;
      differing[slot] = row != Row();
      storage->origins[slot] = origin;
      if (operand.isVector())
        storage->vectors[index] = row;
      else
        storage->scalars[index] = row[0];
    }
  if (std::exchange(sccDiffers, twin.scc != wave.scc) != sccDiffers)
    sccOrigin = origin;
}

std::optional<Twin::Finding> Twin::execute(const Action &action, const Effects &effects, Wave &wave,
                                           Wave &twin) {
  SmallVector<Operand, 8> registers(effects.registers.begin(), effects.registers.end());
  registers.push_back(effects.late);
  if (effects.isRelative || (wave.mode & IndexVectorRegisters))
    append_values(
        registers,
        Operand{.kind = Operand::Kind::Vector, .count = uint16_t(wave.shared->allotted.vectors)},
        Operand{.kind = Operand::Kind::Scalar, .count = Vcc});
  Origin origin = originOfSources(effects);
  copyTo(twin, wave, registers);
  uint64_t undecided = effects.comparison ? findUndecided(*effects.comparison, wave, twin) : 0;
  unsigned lane = std::countr_zero(wave.exec()) % maxWaveSize;

  action(wave);
  action(twin);
  if (undecided)
    contradict(*effects.comparison, undecided, wave, twin);

  std::optional<Finding> finding;
  if (uint64_t lanes = twin.exec() ^ wave.exec())
    finding = {"a branch", unsigned(std::countr_zero(lanes)), origin};
  else if (twin.pc != wave.pc)
    finding = {"a branch", lane, origin};
  else if (twin.state != wave.state || twin.mode != wave.mode ||
           twin.scalars[M0] != wave.scalars[M0])
    finding = {"an array's index", lane, origin};
  // From here on the twin takes the wave's path, and what followed from the other is forgotten.
  if (finding)
    for (const Operand &operand : registers)
      clear(operand, ~uint64_t(0));
  else
    compare(twin, wave, registers, origin);
  sccDiffers &= !finding;
  return finding;
}

} // namespace offlink::stubs
