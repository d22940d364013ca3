// Loads, stores and atomics. Every vector family is some way of addressing (Addressing.h) joined to
// one of three ways of moving data.

#include "runtime-stubs/interpreter/Addressing.h"
#include "runtime-stubs/interpreter/Atomics.h"
#include "runtime-stubs/interpreter/VectorTable.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/Twine.h"

#include <cstring>

using namespace llvm;

namespace offlink::stubs {
namespace {

using Kind = Addressing::Kind;

/// How much one lane moves, and where a value of less than 32 bits sits in its register.
struct Width {
  enum Part : uint8_t { Whole, LowHalf, HighHalf };

  unsigned bytes = 0;
  bool isSigned = false;
  Part part = Whole;

  /// From the end of a mnemonic: `dwordx2`, `sbyte_d16_hi`, `b96`, `u16_d16`. No bytes if unknown.
  explicit Width(StringRef name) {
    part = name.consume_back("_d16_hi") ? HighHalf : name.consume_back("_d16") ? LowHalf : Whole;
    isSigned = name == "sbyte" || name == "sshort" || name.starts_with("i");
    if (name.ends_with("byte") || name.ends_with("short"))
      bytes = name.ends_with("byte") ? 1 : 2;
    else if (name.consume_front("dword"))
      bytes = name.empty() ? 4 : 4 * (name.back() - '0');
    else if (unsigned bits = 0; !name.substr(1).getAsInteger(10, bits))
      bytes = bits / 8;
  }

  /// With SRAM ECC, which this GPU has, a load of one half clears the other.
  uint32_t place(uint32_t loaded) const {
    if (isSigned)
      loaded = extractField(int32_t(loaded), 0, 8 * bytes);
    if (part == HighHalf)
      return loaded << 16;
    return part == LowHalf ? loaded & 0xffff : loaded;
  }
};

/// One access. The LDS instructions with a `2` in their name make two.
struct Transfer {
  Addressing addressing;
  unsigned firstRegister;
};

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
                                                   : readPlace<uint16_t>(places[lane]));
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
Action bindTransfers(Access access, Width width, const SmallVector<Transfer, 2> &transfers) {
  if (width.bytes == 0)
    return nullptr;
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
    if (!addressing.locate(wave, atomic.size, Access::Write, places))
      return;
    auto argument = [&](unsigned index, unsigned lane) -> uint64_t {
      const Row *rows = &wave.vectors[index];
      return atomic.size == 8 ? loadLane<uint64_t>(rows, lane) : rows[0][lane];
    };
    for (unsigned lane : LanesOf(wave.exec())) {
      if (addressOf(places[lane]) % atomic.size)
        return wave.stop("atomic access that is not aligned to its " + Twine(atomic.size) +
                         " bytes");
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

Action bindLds(StringRef name, Syntax &syntax) {
  auto [operation, type] = name.split('_');
  const auto &operands = syntax.operands;
  int32_t offset = syntax.takeNumber("offset").value_or(0);
  if (name == "append" || name == "consume")
    return bindCounter(name == "append" ? 1 : -1, operands[0], offset);

  bool reads = operation.starts_with("read"), returns = type.consume_front("rtn_") || reads;
  if (operands.size() < 2)
    return nullptr;
  Addressing addressing = {.kind = Kind::Lds, .vectorPart = operands[returns], .offset = offset};
  unsigned first = operands[reads ? 0 : returns + 1].index, second = operands.back().index;
  if (std::optional<Atomic> atomic = Atomic::forLds(operation, type))
    return bindAtomic(addressing, *atomic, first, second, returns ? operands[0] : Operand());
  if (!reads && !operation.starts_with("write"))
    return nullptr;

  Width width(type);
  SmallVector<Transfer, 2> transfers = {{addressing, first}};
  if (operation.contains('2')) {
    unsigned unit = width.bytes * (operation.ends_with("st64") ? 64 : 1);
    transfers.push_back({addressing, reads ? first + width.bytes / 4 : second});
    transfers[0].addressing.offset = syntax.takeNumber("offset0").value_or(0) * unit;
    transfers[1].addressing.offset = syntax.takeNumber("offset1").value_or(0) * unit;
  }
  return bindTransfers(reads ? Access::Read : Access::Write, width, transfers);
}

/// The flat, global, scratch and buffer families differ only in the order of their operands.
Action bindVectorMemory(Kind kind, StringRef name, Syntax &syntax) {
  auto [operation, type] = name.split('_');
  const auto &operands = syntax.operands;
  bool loads = operation == "load";
  bool returns = syntax.takeFlag("glc") && operation == "atomic";
  syntax.takeFlag("slc");
  syntax.takeFlag("scc");
  if (operands.size() < (kind == Kind::Buffer ? 4 : 2))
    return nullptr;

  Addressing addressing = {.kind = kind,
                           .offset = int32_t(syntax.takeNumber("offset").value_or(0))};
  Operand data = operands[0];
  if (kind != Kind::Flat)
    addressing.scalarPart = operands.back().as(Type::Int32);
  if (kind == Kind::Buffer) {
    addressing.vectorPart = operands[1];
    addressing.resource = operands[2];
    addressing.hasIndex = syntax.takeFlag("idxen");
    addressing.hasVectorOffset = syntax.takeFlag("offen");
  } else {
    addressing.vectorPart = operands[loads || returns];
    data = operands[loads ? 0 : returns + 1];
  }

  if (operation != "atomic")
    return bindTransfers(loads ? Access::Read : Access::Write, Width(type),
                         {{addressing, data.index}});
  std::optional<Atomic> atomic = Atomic::forGlobal(type);
  if (!atomic)
    return nullptr;
  return bindAtomic(addressing, *atomic, data.index, data.index + data.count - atomic->size / 4,
                    returns ? operands[0] : Operand());
}

/// The compiler widens scalar loads freely, so only the first byte has to be in an allocation.
Action bindScalarLoad(Syntax &syntax) {
  syntax.takeFlag("glc");
  uint64_t immediate = syntax.takeNumber("offset").value_or(0);
  return [=, result = syntax.operands[0], base = syntax.operands[1],
          offset = syntax.operands[2].as(Type::Int32)](Wave &wave) {
    uint64_t address = (base.read(wave) + offset.read(wave) + immediate) & ~uint64_t(3);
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
  if (syntax.mnemonic.starts_with("s_load_dword") && syntax.operands.size() == 3)
    return bindScalarLoad(syntax);
  auto [family, name] = syntax.mnemonic.split('_');
  if (family == "ds")
    return bindLds(name, syntax);
  std::optional<Kind> kind = StringSwitch<std::optional<Kind>>(family)
                                 .Case("flat", Kind::Flat)
                                 .Case("global", Kind::Global)
                                 .Case("scratch", Kind::Scratch)
                                 .Case("buffer", Kind::Buffer)
                                 .Default(std::nullopt);
  return kind ? bindVectorMemory(*kind, name, syntax) : nullptr;
}

} // namespace offlink::stubs
