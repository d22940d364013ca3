// Arithmetic and copies.
//
// A vector register has one value for all its lanes. A write under a partial EXEC leaves the other
// lanes as they were. Where the compiler branches around such a write, joining the two paths keeps
// the old value. It leaves the branch out of short stretches, so within a block, what was
// overwritten between two changes of EXEC comes back at the second.
#include "device/verify/Machine.h"

#include "common/abi/Amdgpu.h"

using namespace llvm;

namespace offlink::device::verify {

using enum Origin::Kind;

void Machine::run(ArrayRef<Placed> block) {
  using Indexing = Instruction::Indexing;
  for (const Placed &placed : block) {
    if (values.isExhausted())
      return;
    const Instruction &instruction = *placed.instruction;
    if (record) {
      record->summary.registers.include(instruction.registers);
      record->summary.usesVcc |= instruction.usesVcc;
      record->summary.namesFlatScratch |= instruction.namesFlatScratch;
    }
    if (instruction.flow != Instruction::Flow::Next)
      transfer(placed);
    if (instruction.access.space != Access::Space::None)
      access(instruction.access);
    if (instruction.indexing != Indexing::None)
      isIndexing = instruction.indexing != Indexing::Off;

    if (placed.site == none)
      for (const Step &step : instruction.steps)
        execute(step);
    else if (code.sites[placed.site].kind != Site::Kind::Plain && !instruction.steps.empty())
      write(instruction.steps[0].result, 0, values.make({.kind = Address, .index = placed.site}));
    commitWrites();

    if (instruction.indexing == Indexing::Write || instruction.indexing == Indexing::Off)
      blurRegisters();
    isIndexing &= instruction.indexing == Indexing::None || instruction.indexing == Indexing::On;
    if (instruction.exec != Instruction::Exec::Kept)
      changeExec(instruction.exec);
  }
}

Value Machine::read(Operand operand, unsigned word) {
  switch (operand.kind) {
  case Operand::Kind::Register:
    return word < operand.words ? state.registers[operand.first + word] : unknownValue;
  case Operand::Kind::Absent:
  case Operand::Kind::Constant:
    return values.make(Constant, operand.word(word).constant);
  case Operand::Kind::PrivateBase:
    return values.make(PrivateBase);
  case Operand::Kind::SharedBase:
    return values.make(SharedBase);
  case Operand::Kind::Untracked:
    break;
  }
  return unknownValue;
}

void Machine::write(Operand operand, unsigned word, Value value, State::Parts lanes) {
  if (operand.isRegister())
    writes.push_back({uint16_t(operand.first + word), value, std::move(lanes)});
}

void Machine::commitWrites() {
  for (const Write &write : writes) {
    Value old = std::exchange(state.registers[write.reg], write.value);
    if (write.reg >= firstVgpr) {
      state.setParts(write.reg, write.lanes);
      if (hasChangedExec && old != write.value &&
          !is_contained(make_first_range(hidden), write.reg))
        hidden.emplace_back(write.reg, old);
    } else if (write.reg == amdgpu::stackPointer && record && !code.isKernel) {
      noteStackPointer(write.value);
    }
  }
  writes.clear();
}

void Machine::changeExec(Instruction::Exec change) {
  if (change != Instruction::Exec::Narrowed)
    for (auto [reg, old] : hidden)
      state.registers[reg] = values.join(state.registers[reg], old);
  hidden.clear();
  hasChangedExec = true;
}

/// After an indexed write, any element of an array in registers may have changed.
void Machine::blurRegisters() {
  values.spend(state.registers.size());
  for (auto [reg, value] : enumerate(state.registers))
    if (reg >= firstVgpr && (values.mayBeAddress(value) || values.constant(value)))
      value = values.join(value, unknownValue);
}

void Machine::execute(const Step &step) {
  if (record)
    noteOperands(step);
  if (isIndexing) {
    for (unsigned word = 0; word < step.result.words; ++word)
      write(step.result, word, values.join(mix(step), unknownValue));
  } else if (step.kind == Step::Kind::WriteLane && step.result.isVector()) {
    if (std::optional<int32_t> lane = values.constant(read(step.sources[1]))) {
      state.setPart(step.result.first, *lane & (code.waveSize - 1), read(step.sources[0]));
      state.registers[step.result.first] = unknownValue;
    } else {
      write(step.result, 0, values.join(mix(step), unknownValue));
    }
  } else if (step.kind == Step::Kind::Copy && step.sources[0].isVector()) {
    for (unsigned word = 0; word < step.result.words; ++word)
      write(step.result, word, read(step.sources[0], word),
            state.parts(step.sources[0].first + word));
  } else if (step.result.isRegister()) {
    for (unsigned word = 0; word < step.result.words; ++word)
      write(step.result, word, evaluate(step, word));
  }
}

Value Machine::evaluate(const Step &step, unsigned word) {
  using enum Step::Kind;
  if (step.kind == Compute || step.kind == Logic || step.kind == Index)
    return mix(step);
  Value a = read(step.sources[0], word);
  if (step.kind == Copy)
    return a;
  Value b = read(step.sources[1], word);
  std::optional<int32_t> constant = values.constant(b);
  const Origin *stack = values.only(a, Stack);
  switch (step.kind) {
  case Select:
    return values.join(a, b);
  case Add:
    return word ? mix(step) : sum(a, b);
  case Subtract:
    return constant ? values.add(a, int32_t(0U - *constant)) : mix(step);
  case And:
    // Realignment rounds down, so the offset before it remains an upper bound.
    return stack && constant && *constant < 0 ? a : mix(step);
  case Or:
    // This is how an offset is added to a frame's address whose low bits are known to be zero.
    if ((constant && isInFrame(a)) || (values.constant(a) && isInFrame(b)))
      return sum(a, b);
    return mix(step);
  case ShiftRight:
    if (stack && constant == int32_t(Log2_32(code.stackScale)))
      return values.make(Frame, stack->offset == Origin::anyOffset
                                    ? Origin::anyOffset
                                    : stack->offset / int32_t(code.stackScale));
    return mix(step);
  case ReadLane:
    if (constant && step.sources[0].isVector() && !values.mayBeAddress(a))
      return state.part(step.sources[0].first, *constant & (code.waveSize - 1));
    return values.scramble(a);
  default:
    return mix(step);
  }
}

bool Machine::isInFrame(Value value) const {
  return values.only(value, Stack) || values.only(value, Frame);
}

Value Machine::sum(Value a, Value b) {
  if (std::optional<int32_t> amount = values.constant(b))
    return values.add(a, *amount);
  if (std::optional<int32_t> amount = values.constant(a))
    return values.add(b, *amount);
  if (values.mayBeAddress(a) && values.mayBeAddress(b))
    return values.join(values.scramble(a), values.scramble(b));
  bool firstIsBase = values.mayBeAddress(a) || isInFrame(a);
  return values.add(firstIsBase ? a : b, Origin::anyOffset);
}

/// The result keeps the addresses that went into it, so that one that is taken apart and stored
/// byte by byte is still seen to escape.
Value Machine::mix(const Step &step) {
  std::optional<Value> addresses;
  bool hasOthers = false;
  // A pointer into the stack or LDS stays one when an index or a carry is added.
  Value local = unknownValue;
  for (const Operand &source : step.sources) {
    for (unsigned word = 0; word < source.words && source.kind != Operand::Kind::Constant; ++word) {
      Value value = read(source, word);
      if (value != unknownValue && values.mayBeAddress(value)) {
        value = values.scramble(value);
        addresses = values.join(addresses.value_or(value), value);
      } else if (step.kind == Step::Kind::Index && isInFrame(value)) {
        local = values.add(value, Origin::anyOffset);
      } else if (step.kind == Step::Kind::Index && step.result.words == 1 &&
                 (values.only(value, PrivateBase) || values.only(value, SharedBase))) {
        local = value;
      } else {
        hasOthers |= !values.constant(value);
      }
    }
  }
  if (!addresses)
    return local;
  bool staysInObject = step.kind == Step::Kind::Index || step.kind == Step::Kind::Add;
  return hasOthers && !staysInObject ? values.join(*addresses, unknownValue) : *addresses;
}

/// A compiler gives undefined values any register, so a read alone does not show that an input is
/// needed. Only uses that would make no sense for an undefined value count.
void Machine::noteOperands(const Step &step) {
  using enum Step::Kind;
  if (step.kind == Logic || step.kind == Or || step.kind == Copy || step.kind == Select ||
      step.kind == WriteLane)
    return;
  Uses uses = use::computed;
  if (step.kind == And) {
    if (none_of(step.sources, [&](Operand source) { return values.constant(read(source)); }))
      return;
    uses |= use::fieldX;
  } else if (step.kind == BitField) {
    std::optional<int32_t> position = values.constant(read(step.sources[1]));
    uses |= position == 0                            ? use::fieldX
            : position == amdgpu::workItemIdBits     ? use::fieldY
            : position == 2 * amdgpu::workItemIdBits ? use::fieldZ
                                                     : 0;
  }
  for (const Operand &source : step.sources)
    if (source.isRegister() && source.words == 1)
      if (const Origin *input = values.only(read(source), Input))
        record->summary.inputUses[input->index] |= uses;
}

void Machine::note(Value value, Uses uses) {
  if (!record || value == unknownValue)
    return;
  ArrayRef<Origin> origins = values.origins(value);
  values.spendOnOrigins(origins.size());
  // Beside an unrelated origin, this one may be left over from the register's earlier use.
  if (origins.size() > 1 && !values.isAddress(value))
    uses = weaken(uses);
  for (const Origin &origin : origins) {
    if (origin.kind == Input)
      record->summary.inputUses[origin.index] |= uses;
    else if (origin.kind == Address && uses)
      record->addressUses[origin] |= uses;
  }
}

} // namespace offlink::device::verify
