#include "runtime-stubs/sanitizer/WatchedAccess.h"

#include <cstring>

using namespace llvm;

namespace offlink::stubs {
namespace {

using Operation = MemoryInstruction::Operation;

constexpr Row unwrittenRow = [] {
  Row row;
  row.fill(unwritten);
  return row;
}();

Operand vectorsAt(unsigned first, unsigned count) {
  return {.kind = Operand::Kind::Vector, .index = uint16_t(first), .count = uint16_t(count)};
}

uint64_t joined(const std::array<uint32_t, 4> &data) { return data[0] | uint64_t(data[1]) << 32; }

std::array<uint32_t, 4> parted(uint64_t value) { return {uint32_t(value), uint32_t(value >> 32)}; }

} // namespace

WatchedWave::Access::Spot WatchedWave::Access::spotOf(const std::byte *place, unsigned lane) {
  if (uint64_t offset = addressOf(place) - addressOf(wave.lds.data()); offset < wave.lds.size()) {
    reachesLds = true;
    return {Space::Lds, lane, offset, place};
  }
  reachesMemory = true;
  if (uint64_t offset =
          addressOf(place) - addressOf(wave.scratch) - uint64_t(lane) * wave.scratchStride;
      offset < wave.scratchStride)
    return {Space::Scratch, lane, offset, place};
  return {Space::Global, lane, addressOf(place), place};
}

uint32_t *WatchedWave::Access::differenceAt(const Spot &spot, uint64_t address) {
  if (spot.space == Space::Global)
    return watched.launch.shadow.wordAt(address);
  if (spot.space == Space::Lds)
    return &watched.lds.differences[address / 4];
  std::vector<Row> &rows = watched.scratchDifferences;
  if (address / 4 >= rows.size())
    rows.resize(address / 4 + 1, unwrittenRow);
  return &rows[address / 4][spot.lane];
}

WatchedWave::Access::Data WatchedWave::Access::readDifferences(const Spot &spot) {
  Data data = {};
  unsigned bytes = instruction.width.bytes, step = (spot.address | bytes) % 4 ? 1 : 4;
  for (unsigned at = 0; at < bytes; at += step)
    if (const uint32_t *word = differenceAt(spot, spot.address + at); word && *word)
      data[at / 4] |=
          step == 4 ? *word : (*word >> (spot.address + at) % 4 * 8 & 0xff) << at % 4 * 8;
  if (!origin && data != Data())
    origin = {watched.pc, spot.address, spot.space, uint8_t(spot.lane)};
  return data;
}

void WatchedWave::Access::writeDifferences(const Spot &spot, const Data &data) {
  unsigned bytes = instruction.width.bytes, step = (spot.address | bytes) % 4 ? 1 : 4;
  for (unsigned at = 0; at < bytes; at += step) {
    uint32_t *word = differenceAt(spot, spot.address + at);
    if (word && step == 4)
      *word = data[at / 4];
    else if (word)
      reinterpret_cast<uint8_t *>(word)[(spot.address + at) % 4] = data[at / 4] >> at % 4 * 8;
  }
}

WatchedWave::Access::Data WatchedWave::Access::argument(unsigned first, unsigned lane,
                                                        bool differences) const {
  const Width &width = instruction.width;
  Data data = {};
  for (unsigned word = 0; word < width.registers(); ++word)
    data[word] = differences ? watched.twin.difference(vectorsAt(first, 4), word, lane)
                             : wave.vectors[first + word][lane];
  if (width.bytes < 4)
    data[0] = extractField(data[0], width.part == Width::HighHalf ? 16 : 0, 8 * width.bytes);
  return data;
}

/// Without `before`, a write counts as a change.
void WatchedWave::Access::addTouches(const Spot &spot, const Data *before, const Data *after) {
  if (spot.space == Space::Scratch)
    return;
  auto &touches = spot.space == Space::Lds ? ldsTouches : globalTouches;
  uint64_t end = spot.address + instruction.width.bytes;
  for (uint64_t word = spot.address / 4 * 4; word < end; word += 4) {
    uint8_t bytes = bitFieldMask<uint32_t>(std::min<uint64_t>(end - word, 4), 0) &
                    ~bitFieldMask<uint32_t>(std::max(spot.address, word) - word, 0);
    // The words of a value that may be a flag change together.
    bool isAlone = instruction.width.bytes > 8 && spot.address % 4 == 0;
    unsigned number = (word - spot.address) / 4;
    bool changes = !before || (isAlone ? (*before)[number] != (*after)[number] : *before != *after);
    touches.push_back({word, uint8_t(spot.lane), bytes, changes});
  }
}

void WatchedWave::Access::giveDifferences(unsigned first, const std::array<Row, 4> &rows) {
  for (unsigned word = 0; word < instruction.width.registers(); ++word)
    watched.twin.set(first + word, wave.exec(), rows[word], origin.value_or(Origin()));
}

void WatchedWave::Access::load(const Transfer &transfer, const Places &places) {
  const Width &width = instruction.width;
  Operand result = vectorsAt(transfer.firstRegister, width.registers());
  std::array<Row, 4> rows;
  const std::byte *previous = nullptr;
  Data data = {};
  for (unsigned lane : LanesOf(wave.exec())) {
    if (!places[lane]) {
      data = {};
    } else if (places[lane] != previous) {
      Spot spot = spotOf(places[lane], lane);
      data = readDifferences(spot);
      addTouches(spot, nullptr, nullptr);
    }
    previous = places[lane];
    for (unsigned word = 0; word < width.registers(); ++word)
      rows[word][lane] = data[word];
    if (width.bytes < 4)
      rows[0][lane] = width.place(data[0], watched.twin.difference(result, 0, lane));
  }
  if (origin || watched.twin.differs(result))
    giveDifferences(transfer.firstRegister, rows);
}

void WatchedWave::Access::store(const Transfer &transfer, const Places &places) {
  bool differs =
      watched.twin.differs(vectorsAt(transfer.firstRegister, instruction.width.registers()));
  for (unsigned lane : LanesOf(wave.exec())) {
    if (!places[lane])
      continue;
    Spot spot = spotOf(places[lane], lane);
    if (spot.space != Space::Scratch) {
      Data before = {}, after = argument(transfer.firstRegister, lane, false);
      std::memcpy(before.data(), spot.bytes, instruction.width.bytes);
      addTouches(spot, readDifferences(spot) == Data() ? &before : nullptr, &after);
    }
    writeDifferences(spot, differs ? argument(transfer.firstRegister, lane, true) : Data());
  }
}

/// With 0, this is how a program accepts a word that may be unwritten.
static bool isExclusiveOr(const auto &instruction) {
  return instruction.atomic.update(0b0011, 0b0101, 0) == 0b0110;
}

/// Lanes with one address take turns, so each sees what those before it will have left there.
void WatchedWave::Access::update(const Transfer &transfer, const Places &places) {
  SmallDenseMap<const std::byte *, uint64_t, 2 * maxWaveSize> values;
  std::array<Row, 4> rows;
  uint64_t used = instruction.width.bytes == 8 ? ~uint64_t(0) : ~0u;
  for (unsigned lane : LanesOf(wave.exec())) {
    rows[0][lane] = rows[1][lane] = 0;
    if (!places[lane])
      continue;
    Spot spot = spotOf(places[lane], lane);
    auto [entry, isFirst] = values.try_emplace(spot.bytes);
    if (isFirst)
      std::memcpy(&entry->second, spot.bytes, instruction.width.bytes);
    uint64_t old = entry->second, difference = joined(readDifferences(spot));
    if (joined(argument(transfer.firstRegister, lane, false)) == 0 && isExclusiveOr(instruction))
      difference = 0;
    auto apply = [&](bool toTwin) {
      auto valueOf = [&](unsigned first) {
        return joined(argument(first, lane, false)) ^
               (toTwin ? joined(argument(first, lane, true)) : 0);
      };
      return instruction.atomic.update(old ^ (toTwin ? difference : 0),
                                       valueOf(transfer.firstRegister),
                                       valueOf(instruction.secondArgument)) &
             used;
    };
    entry->second = apply(false);
    writeDifferences(spot, parted(entry->second ^ apply(true)));
    Data before = parted(old), after = parted(entry->second);
    addTouches(spot, &before, &after);
    rows[0][lane] = difference;
    rows[1][lane] = difference >> 32;
  }
  if (instruction.result.isVector())
    giveDifferences(instruction.result.index, rows);
}

/// A flat instruction is counted in two queues, but its data comes only through those that it uses.
void WatchedWave::Access::issue(const Operand &result) {
  Addressing::Kind kind = instruction.transfers.front().addressing.kind;
  bool isStore = !result.isVector() && wave.shared->isa.processor->countsStoresApart;
  Queues memory = only(isStore ? Queue::Store : Queue::Load), lds = only(Queue::Lds);
  watched.outstanding.issue(kind == Addressing::Kind::Lds    ? lds
                            : kind == Addressing::Kind::Flat ? lds | memory
                                                             : memory);
  // Without active lanes it fills nothing, and an earlier load may still be under way.
  if (reachesLds || reachesMemory)
    watched.outstanding.expect(result, (reachesLds ? lds : 0) | (reachesMemory ? memory : 0),
                               watched.pc);
}

void WatchedWave::Access::checkRaces(const Operand &result) {
  Event event = watched.eventOf(instruction.operation == Operation::Load    ? Event::Kind::Load
                                : instruction.operation == Operation::Store ? Event::Kind::Store
                                                                            : Event::Kind::Atomic,
                                instruction.width.bytes);
  event.isCoherent = instruction.isCoherent;
  event.returnsValue = result.isVector();
  for (const auto *touches : {&globalTouches, &ldsTouches}) {
    event.isInLds = touches == &ldsTouches;
    if (!touches->empty())
      watched.launch.races.check(event, watched.ordering, *touches, watched.lds.cells);
  }
}

void WatchedWave::Access::run(const Operand &result) {
  const Addressing &addressing = instruction.transfers.front().addressing;
  for (const Operand &part : {addressing.vectorPart, addressing.scalarPart})
    watched.checkAddress(part, wave.exec());
  auto lock = watched.launch.shadow.lock();
  for (const Transfer &transfer : instruction.transfers) {
    Places places;
    unsigned size = instruction.width.bytes;
    bool isAtomic = instruction.operation == Operation::Atomic;
    if (!(isAtomic ? transfer.addressing.locateAtomic(wave, size, places)
                   : transfer.addressing.locate(wave, size, instruction.access(), places)))
      return;
    if (instruction.operation == Operation::Load)
      load(transfer, places);
    else if (instruction.operation == Operation::Store)
      store(transfer, places);
    else
      update(transfer, places);
  }
  lock.unlock();
  issue(result);
  checkRaces(result);
}

} // namespace offlink::stubs
