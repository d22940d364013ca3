// A forward data-flow analysis. Each block has the state at its start: the join of what its
// predecessors leave. Blocks are run in sweeps, in the order of their addresses, until no state
// changes. Values only ever gain origins, so this ends. One more sweep then writes the summary, as
// a value that looks exact before the end may not be.
#include "device/verify/Follow.h"

#include "common/abi/Amdgpu.h"
#include "device/verify/Machine.h"

#include "llvm/ADT/BitVector.h"

using namespace llvm;

namespace offlink::device::verify {
namespace {

/// Bounds the time and memory that any code can take. Compiled code needs a small part of it.
constexpr uint64_t effortPerInstruction = 4000, leastEffort = 1 << 18, effortOfRunning = 10;

State entryState(const ControlFlow &flow, Values &values) {
  RegisterCounts used{.vgprs = inputCount - firstVectorInput};
  for (const Placed &placed : flow.instructions)
    used.include(placed.instruction->registers);
  State state;
  state.registers.resize(used.agprs ? firstAgpr + used.agprs : firstVgpr + used.vgprs);
  for (uint32_t input = 0; input < inputCount; ++input)
    state.registers[input < firstVectorInput ? input : firstVgpr + input - firstVectorInput] =
        values.make({.kind = Origin::Kind::Input, .index = input});
  state.registers[amdgpu::stackPointer] = values.make(Origin::Kind::Stack);
  return state;
}

ArrayRef<Placed> instructionsOf(const ControlFlow &flow, const Block &block) {
  return ArrayRef(flow.instructions).slice(block.begin, block.end - block.begin);
}

std::vector<State> findStates(const FunctionCode &code, const ControlFlow &flow, Values &values) {
  std::vector<State> states(flow.blocks.size());
  BitVector pending(flow.blocks.size());
  for (uint32_t entry : flow.entries) {
    states[entry] = entryState(flow, values);
    pending.set(entry);
  }
  State state;
  for (int index = pending.find_first(); index >= 0 && !values.isExhausted();) {
    const Block &block = flow.blocks[index];
    pending.reset(index);
    if (!block.successors.empty()) {
      state = states[index];
      Machine(code, values, state, nullptr).run(instructionsOf(flow, block));
      values.spend(state.size() + effortOfRunning * (block.end - block.begin));
    }
    for (uint32_t successor : block.successors)
      if (states[successor].include(state, values))
        pending.set(successor);
    index = pending.find_next(index);
    if (index < 0)
      index = pending.find_first();
  }
  return states;
}

} // namespace

FunctionSummary followFunction(const FunctionCode &code, Decoder &decoder) {
  Expected<ControlFlow> flow = findControlFlow(code, decoder);
  if (!flow)
    return {.problem = toString(flow.takeError())};
  Values values(leastEffort + effortPerInstruction * flow->instructions.size());
  std::vector<State> states = findStates(code, *flow, values);

  Record record{.summary = {.isKernel = code.isKernel}};
  for (auto [block, state] : zip(flow->blocks, states)) {
    if (state.registers.empty())
      continue;
    Machine(code, values, state, &record).run(instructionsOf(*flow, block));
    for (const Placed &placed : instructionsOf(*flow, block)) {
      record.summary.hasNarrowMask |= placed.instruction->maskBits == 32;
      record.summary.hasWideMask |= placed.instruction->maskBits == 64;
    }
    if (block.strays && record.summary.problem.empty())
      record.summary.problem = "branches out of its own instructions";
  }
  if (values.isExhausted())
    return {.problem = "is too intricate to follow"};
  for (auto [origin, uses] : record.addressUses)
    record.summary.addressUses.push_back({origin, uses});
  return std::move(record.summary);
}

} // namespace offlink::device::verify
