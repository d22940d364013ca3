#include "runtime-stubs/sanitizer/Idioms.h"

#include "runtime-stubs/sanitizer/Outstanding.h"

#include <bitset>

using namespace llvm;

namespace offlink::stubs {
namespace {

constexpr size_t mostInstructions = 160, mostUnoptimisedInstructions = 400;

using Registers = std::bitset<registerSlots>;

Registers setOf(ArrayRef<Operand> operands) {
  Registers set;
  for (const Operand &operand : operands)
    if (operand.isVector() || operand.kind == Operand::Kind::Scalar)
      for (unsigned i = 0; i < operand.count; ++i)
        set.set(slotOf(operand) + i);
  return set;
}

struct Step {
  SmallVector<uint64_t, 2> successors;
  Registers results, sources, address;
  bool loads = false, swaps = false;
};

/// Whether the next two memory instructions store the result of the load at `pc` and load again,
/// in a way that may reach the stack.
bool passesThroughStack(Code &code, uint64_t pc) {
  constexpr unsigned mostSteps = 12;
  std::optional<unsigned> result;
  bool isStored = false;
  for (unsigned i = 0; i < mostSteps && code.at(pc); ++i, pc += code.at(pc)->size) {
    std::string text = code.textAt(pc);
    Syntax syntax(text, code.wordAt(pc), code.isa);
    std::optional<MemoryInstruction> memory = MemoryInstruction::parse(syntax);
    if (!memory)
      continue;
    unsigned data = memory->transfers.front().firstRegister;
    if (!result) {
      result = data;
      continue;
    }
    if (!is_contained({InstructionKind::Flat, InstructionKind::Scratch}, code.at(pc)->kind))
      return false;
    if (isStored)
      return memory->operation == MemoryInstruction::Operation::Load;
    if (memory->operation != MemoryInstruction::Operation::Store || data != *result)
      return false;
    isStored = true;
  }
  return false;
}

bool hasGroupScope(const Code &code, uint64_t pc) {
  std::string text = code.textAt(pc);
  Syntax syntax(text, code.wordAt(pc), code.isa);
  return !syntax.mnemonic.contains("_atomic") && syntax.takeFlag("sc0");
}

/// It has no successors if memory may have changed after it, whatever other waves do.
Step readStep(Code &code, uint64_t pc, bool isUnoptimised) {
  std::string text = code.textAt(pc);
  Syntax syntax(text, code.wordAt(pc), code.isa);
  StringRef name = syntax.mnemonic;
  Step step = {.swaps = name.contains("_cmpswap") || name.contains("_cmpst")};
  bool hasResult = !syntax.operands.empty() && !name.starts_with("s_cmp");
  if (std::optional<MemoryInstruction> memory = MemoryInstruction::parse(syntax)) {
    const Addressing &addressing = memory->transfers.front().addressing;
    InstructionKind kind = code.at(pc)->kind;
    bool usesStack =
        kind == InstructionKind::Scratch || (isUnoptimised && kind == InstructionKind::Flat);
    if (memory->operation == MemoryInstruction::Operation::Store && !usesStack)
      return step;
    step.address = setOf({addressing.vectorPart, addressing.scalarPart});
    hasResult = memory->access() == Access::Read || memory->result.isVector();
    step.loads = !usesStack;
  }
  if (hasResult) {
    step.results = setOf(syntax.operands.front());
    step.sources = setOf(ArrayRef(syntax.operands).drop_front());
    if (StringRef second = StringRef(text).split(" :: ").second; !second.empty())
      step.results |= setOf(Syntax(second, 0, code.isa).operands.front());
  }
  uint64_t next = pc + code.at(pc)->size;
  if (name == "s_branch" || name.starts_with("s_cbranch"))
    step.successors.push_back(next + 4 * int64_t(int16_t(syntax.immediate16())));
  if (!is_contained({"s_branch", "s_barrier", "s_endpgm", "s_setpc_b64", "s_swappc_b64"}, name))
    step.successors.push_back(next);
  return step;
}

using Steps = std::map<uint64_t, Step>;

Steps explore(Code &code, uint64_t start, bool isUnoptimised) {
  size_t most = isUnoptimised ? mostUnoptimisedInstructions : mostInstructions;
  Steps steps;
  std::vector<uint64_t> queue = {start};
  for (size_t i = 0; i < queue.size() && steps.size() < most; ++i)
    if (uint64_t pc = queue[i]; !steps.contains(pc) && code.at(pc))
      append_range(queue, (steps[pc] = readStep(code, pc, isUnoptimised)).successors);
  return steps;
}

/// Those from which `start` can be reached.
std::vector<const Step *> loopThrough(const Steps &steps, uint64_t start) {
  std::vector<const Step *> loop;
  std::vector<uint64_t> reached = {start};
  for (size_t i = 0; i < reached.size(); ++i)
    for (const auto &[pc, step] : steps)
      if (is_contained(step.successors, reached[i]) && !is_contained(loop, &step)) {
        loop.push_back(&step);
        reached.push_back(pc);
      }
  return loop;
}

/// A register is the same in each turn if the loop computes it only from registers that are.
Registers findVarying(ArrayRef<const Step *> loop) {
  Registers varying;
  for (const Step *step : loop)
    varying |= step->results;
  for (Registers before; before != varying;) {
    before = std::exchange(varying, {});
    for (const Step *step : loop)
      if (step->loads || (step->sources & before).any())
        varying |= step->results;
  }
  return varying;
}

bool keepsAddress(const Step &own, ArrayRef<const Step *> loop) {
  Registers varying = findVarying(loop);
  // The load itself may overwrite its address, which the loop then sets again.
  bool moves = any_of(loop, [&](const Step *step) {
    return step != &own && (step->results & own.address).any() &&
           (step->loads || (step->sources & varying).any());
  });
  bool isSetAgain = any_of(
      loop, [&](const Step *step) { return step != &own && (step->results & own.address).any(); });
  return !moves && (isSetAgain || (own.results & own.address).none());
}

} // namespace

Idiom Idiom::at(Code &code, uint64_t pc) {
  bool isUnoptimised = passesThroughStack(code, pc);
  Steps steps = explore(code, pc, isUnoptimised);
  std::vector<const Step *> loop = loopThrough(steps, pc);
  return {.polls = !loop.empty() && !isUnoptimised && keepsAddress(steps.at(pc), loop),
          .mayPoll = !loop.empty() && isUnoptimised,
          .hasGroupScope = stubs::hasGroupScope(code, pc),
          .leadsToCompareAndSwap = any_of(make_second_range(steps), std::mem_fn(&Step::swaps))};
}

} // namespace offlink::stubs
