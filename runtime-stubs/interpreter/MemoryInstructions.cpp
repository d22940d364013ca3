// Loads, stores and atomics. Every vector family is some way of addressing (Addressing.h) joined to
// one of three ways of moving data.

#include "runtime-stubs/interpreter/MemoryInstruction.h"
#include "runtime-stubs/interpreter/VectorTable.h"

#include "llvm/ADT/Twine.h"

#include <cstring>

using namespace llvm;

namespace offlink::stubs {
namespace {

template <class T> T readPlace(const std::byte *place, unsigned offset = 0) {
  T value = 0;
  if (place)
    std::memcpy(&value, place + offset, sizeof value);
  return value;
}

void loadLanes(Wave &wave, const Places &places, Width width, Row *rows) {
  for (unsigned word = 0; word < width.bytes / 4; ++word)
    for (unsigned lane : LanesOf(wave.exec()))
      rows[word][lane] = readPlace<uint32_t>(places[lane], 4 * word);
  if (width.bytes < 4)
    for (unsigned lane : LanesOf(wave.exec()))
      rows[0][lane] = width.place(width.bytes == 1 ? readPlace<uint8_t>(places[lane])
                                                   : readPlace<uint16_t>(places[lane]),
                                  rows[0][lane]);
}

template <class T> void storeLanes(Wave &wave, const Places &places, Width width, const Row *rows) {
  unsigned shift = width.part == Width::HighHalf ? 16 : 0;
  for (unsigned lane : LanesOf(wave.exec()))
    for (unsigned at = 0; at < width.bytes && places[lane]; at += sizeof(T)) {
      T value = rows[at / 4][lane] >> shift;
      wave.noteStore(places[lane] + at, readPlace<T>(places[lane], at), value);
      std::memcpy(places[lane] + at, &value, sizeof value);
    }
}

/// All addresses are formed before any data moves, as a load may overwrite its address.
Action bindTransfers(Access access, Width width, const SmallVector<Transfer, 1> &transfers) {
  auto *store = width.bytes == 1   ? storeLanes<uint8_t>
                : width.bytes == 2 ? storeLanes<uint16_t>
                                   : storeLanes<uint32_t>;
  return [=](Wave &wave) {
    std::array<Places, 2> places;
    for (size_t i = 0; i < transfers.size(); ++i)
      if (!transfers[i].addressing.locate(wave, width.bytes, access, places[i]))
        return;
    for (size_t i = 0; i < transfers.size(); ++i) {
      Row *rows = &wave.vectors[transfers[i].firstRegister];
      if (access == Access::Read)
        loadLanes(wave, places[i], width, rows);
      else
        store(wave, places[i], width, rows);
    }
  };
}

/// `first` and `second` are the registers of the atomic's arguments.
Action bindAtomic(const Addressing &addressing, Atomic atomic, unsigned first, unsigned second,
                  const Operand &result) {
  return [=](Wave &wave) {
    Places places;
    if (!addressing.locateAtomic(wave, atomic.size, places))
      return;
    auto argument = [&](unsigned index, unsigned lane) -> uint64_t {
      const Row *rows = &wave.vectors[index];
      return atomic.size == 8 ? loadLane<uint64_t>(rows, lane) : rows[0][lane];
    };
    for (unsigned lane : LanesOf(wave.exec())) {
      if (addressOf(places[lane]) % atomic.size)
        return wave.stop(
            "atomic access that is not aligned to its " + Twine(atomic.size) + " bytes", lane);
      uint64_t old = places[lane] ? atomic.apply(places[lane], argument(first, lane),
                                                 argument(second, lane), wave.shared->progressed)
                                  : 0;
      for (unsigned word = 0; result.isVector() && word < atomic.size / 4; ++word)
        wave.vectors[result.index + word][lane] = old >> 32 * word;
    }
  };
}

/// ds_append and ds_consume move a counter by the number of active lanes.
Action bindCounter(int direction, const Operand &result, uint32_t offset) {
  return [=, add = *Atomic::forLds("add", "u32")](Wave &wave) {
    std::byte *place = wave.ldsAt(((wave.scalars[M0] & 0xffff) + offset) & ~3u, 4, Access::Write);
    if (!place)
      return;
    uint32_t old =
        add.apply(place, direction * std::popcount(wave.exec()), 0, wave.shared->progressed);
    for (unsigned lane : LanesOf(wave.exec()))
      wave.vectors[result.index][lane] = old;
  };
}

/// The compiler widens scalar loads freely, so only the first byte has to be in an allocation.
Action bindScalarLoad(const ScalarLoad &load) {
  return [load](Wave &wave) {
    const Operand &result = load.result;
    uint64_t address = load.address(wave);
    if (!wave.globalAt(address, 4, Access::Read))
      return;
    uint64_t available = wave.shared->recentRegions.front().bytesFrom(address);
    std::fill_n(&wave.scalars[result.index], result.count, poison);
    std::memcpy(&wave.scalars[result.index], pointerTo(address),
                std::min<uint64_t>(4 * result.count, available));
  };
}

} // namespace

Action bindMemory(Syntax &syntax) {
  if (std::optional<ScalarLoad> load = ScalarLoad::parse(syntax))
    return bindScalarLoad(*load);
  if (bool appends = syntax.mnemonic == "ds_append"; appends || syntax.mnemonic == "ds_consume")
    return bindCounter(appends ? 1 : -1, syntax.operands[0],
                       syntax.takeNumber("offset").value_or(0));
  std::optional<MemoryInstruction> parsed = MemoryInstruction::parse(syntax);
  if (!parsed)
    return nullptr;
  if (parsed->operation != MemoryInstruction::Operation::Atomic)
    return bindTransfers(parsed->access(), parsed->width, parsed->transfers);
  const Transfer &transfer = parsed->transfers.front();
  return bindAtomic(transfer.addressing, parsed->atomic, transfer.firstRegister,
                    parsed->secondArgument, parsed->result);
}

} // namespace offlink::stubs
