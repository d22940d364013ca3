// Loads and stores. Only the function's own frame is modelled, as registers are spilled there.
#include "device/verify/Machine.h"

using namespace llvm;

namespace offlink::device::verify {
namespace {

constexpr int32_t wordBytes = 4, pointerBytes = 8;
/// Null is -1 in LDS and on the stack, and nothing real lies this far.
constexpr int64_t beyondLocalMemory = 1 << 24;

void extend(uint32_t &extent, int64_t begin, uint32_t bytes) {
  if (begin >= 0 && begin < beyondLocalMemory)
    extent = std::max<uint32_t>(extent, begin + bytes);
}

} // namespace

using enum Origin::Kind;
using Space = Access::Space;

void Machine::noteStored(const Access &access, Uses uses) {
  for (const Operand &data : access.stored)
    for (unsigned word = 0; record && word < data.words; ++word)
      note(read(data, word), uses);
}

/// The stack's buffer descriptor arrives in s[0:3], and its last two words never change.
bool Machine::isStackAccess(const Access &access) {
  auto holdsInput = [&](uint32_t word) {
    return read(access.resource, word) == values.make({.kind = Input, .index = word});
  };
  return access.space == Space::Scratch ||
         (access.space == Space::Buffer && holdsInput(2) && holdsInput(3));
}

/// Nothing if the access may be to another function's frame; Origin::anyOffset if it is indexed.
std::optional<int64_t> Machine::frameOffset(const Access &access) {
  int64_t offset = access.offset;
  bool isRelative = false, isExact = true;
  for (auto [operand, scale] :
       {std::pair(access.base, access.space == Space::Buffer ? int32_t(code.waveSize) : 1),
        {access.index, 1}}) {
    ArrayRef<Origin> origins = values.origins(read(operand));
    Origin origin = origins.size() == 1 ? origins[0] : Origin();
    isRelative |= origin.kind == Stack || origin.kind == Frame;
    isExact &=
        origin.kind >= Constant && origin.kind <= Frame && origin.offset != Origin::anyOffset;
    offset += origin.offset / scale;
  }
  // A kernel's frame begins at zero.
  if (isExact && (isRelative || code.isKernel))
    return offset;
  return isRelative ? std::optional<int64_t>(Origin::anyOffset) : std::nullopt;
}

void Machine::accessStack(const Access &access) {
  std::optional<int64_t> offset = frameOffset(access);
  bool isExact = offset && *offset != Origin::anyOffset;
  if (record && offset) {
    FunctionSummary &summary = record->summary;
    extend(summary.frameBytes, isExact ? *offset : 0, access.bytes);
    (access.space == Space::Buffer ? summary.usesScratchBuffer : summary.usesFlatScratch) = true;
  }
  noteStored(access, use::lost);

  bool isWhole = access.bytes >= wordBytes;
  auto place = [&](unsigned word) { return State::frameWord(*offset + word * wordBytes); };
  for (unsigned word = 0; access.loaded && word < access.loaded.words; ++word) {
    State::Parts lanes = isExact && isWhole ? state.parts(place(word)) : State::Parts();
    bool hasWord = !lanes.empty() && lanes.back().lane == State::wholeWord;
    Value value = hasWord ? lanes.pop_back_val().value : unknownValue;
    write(access.loaded, word, value, std::move(lanes));
  }
  if (!isExact || access.stored.empty())
    return;
  values.spend(state.size() / 32);
  const Operand &data = access.stored[0];
  for (unsigned word = 0; word < data.words; ++word) {
    State::Parts parts = isWhole ? state.parts(data.first + word) : State::Parts();
    // The word may be a variable that changes through a pointer, so nothing that is loaded back may
    // decide a call's target or an LDS address.
    Value value = read(data, word);
    if (isWhole && !values.constant(value))
      parts.push_back({State::wholeWord,
                       values.mayBeAddress(value) ? values.join(value, unknownValue) : value});
    state.setParts(place(word), parts);
  }
}

/// A cast to a flat pointer may choose between the address and null, which cannot be the one used.
void Machine::noteFlatStackAccess(const Access &access) {
  if (!record)
    return;
  ArrayRef<Origin> low = values.origins(read(access.base));
  if (low.size() == 2 && low[0] == Origin{.kind = Constant})
    low = low.drop_front();
  bool isOwn =
      low[0].kind == Frame || (low[0].kind == Stack && code.stackScale == 1) ||
      (code.isKernel && low[0].kind == Constant && values.only(read(access.base, 1), PrivateBase));
  if (low.size() != 1 || !isOwn)
    return;
  record->summary.usesFlatScratch = true;
  extend(record->summary.frameBytes,
         low[0].offset == Origin::anyOffset ? 0 : int64_t(low[0].offset) + access.offset,
         access.bytes);
}

void Machine::access(const Access &access) {
  if (isStackAccess(access))
    return accessStack(access);

  Value base = read(access.base), high = read(access.base, 1);
  Origin::Kind source = access.space == Space::Global ? Global : Unknown;
  Uses storing = use::published;
  if (access.space == Space::Lds ||
      (access.space == Space::Flat && values.mayBe(high, SharedBase))) {
    source = Lds;
    storing = use::storedInLds;
  } else if (access.space == Space::Flat && (values.mayBe(high, PrivateBase) || isInFrame(base))) {
    storing = use::lost;
    noteFlatStackAccess(access);
  }
  noteStored(access, storing);

  if (record && access.space == Space::Lds) {
    if (std::optional<int32_t> address = values.constant(base))
      extend(record->summary.ldsBytes, int64_t(*address) + access.offset, access.bytes);
  } else if (record && access.space != Space::Buffer) {
    if (const Origin *input = values.only(base, Input))
      record->summary.inputUses[input->index] |= use::dereferenced;
    // What is loaded through an argument is not followed, so a table that is passed is lost.
    for (const Origin &origin : values.origins(base))
      if (origin.kind == Address && origin.loads == Values::mostLoads)
        record->addressUses[origin] |= use::lost;
      else if (origin.kind == Input && access.loaded)
        record->summary.inputUses[origin.index] |= use::lost;
  }

  Value address = values.mayBeAddress(base)
                      ? values.add(sum(base, read(access.index)), access.offset)
                      : unknownValue;
  for (unsigned word = 0; access.loaded && word < access.loaded.words; ++word)
    write(access.loaded, word, values.load(values.add(address, word / 2 * pointerBytes), source));
}

} // namespace offlink::device::verify
