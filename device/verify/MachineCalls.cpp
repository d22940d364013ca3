// Calls, returns and the stack pointer.
//
// A caller that reads a register after a call expects either a result or what it left there.
// Results only arrive in the argument VGPRs, so those become unknown, and all else is kept. That
// also holds for callers that know which registers their callee leaves alone.
#include "device/verify/Machine.h"

#include "common/abi/Amdgpu.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink::device::verify {

using enum Origin::Kind;

void Machine::noteProblem(const Placed &placed, StringRef what) {
  if (record && record->summary.problem.empty())
    record->summary.problem = (what + " at offset 0x" + utohexstr(placed.offset, true)).str();
}

void Machine::transfer(const Placed &placed) {
  using Flow = Instruction::Flow;
  const Instruction &instruction = *placed.instruction;
  if (placed.isExplained)
    return;
  switch (instruction.flow) {
  case Flow::Unknown:
    return noteProblem(placed, "has an instruction that cannot be decoded or followed");
  case Flow::ReadPc:
    return noteProblem(placed, "uses the program counter in an unusual way");
  case Flow::RelativeCall:
    return noteProblem(placed, "has a relative call");
  case Flow::Call:
    noteCall(instruction.target);
    std::fill_n(state.registers.begin() + firstVgpr, amdgpu::workItemIdsVgpr, unknownValue);
    return hidden.clear();
  case Flow::Jump: {
    Value target = read(instruction.target);
    bool returns = target == values.make({.kind = Input, .index = amdgpu::returnAddress}) ||
                   (instruction.target.first == amdgpu::returnAddress && !values.isAddress(target));
    if (!returns || code.isKernel)
      return noteCall(instruction.target);
    for (unsigned reg = 0; reg < amdgpu::workItemIdsVgpr; ++reg)
      if (values.isAddress(state.registers[firstVgpr + reg]))
        note(state.registers[firstVgpr + reg], use::returned);
    return;
  }
  default:
    return;
  }
}

void Machine::noteStackPointer(Value value) {
  FunctionSummary &summary = record->summary;
  const Origin *stack = values.only(value, code.isKernel ? Constant : Stack);
  if (!stack)
    summary.losesStackPointer = true;
  else if (stack->offset == Origin::anyOffset)
    summary.growsStack = true;
  else if (stack->offset > 0)
    summary.frameBytes = std::max(summary.frameBytes, stack->offset / code.stackScale);
}

void Machine::noteCall(Operand target) {
  if (!record)
    return;
  Call &call = record->summary.calls.emplace_back();
  Value low = read(target), high = read(target, 1);
  if (values.isAddress(low) && values.isAddress(high)) {
    copy_if(values.origins(low), std::back_inserter(call.targets),
            [](const Origin &origin) { return origin.kind == Address; });
    note(low, use::called);
  } else {
    call.targets = {{.kind = values.only(low, Lds)      ? Lds
                             : values.only(low, Global) ? Global
                                                        : Unknown}};
    // Like an address in LDS, this one becomes a possible target of the kernel's unknown calls.
    note(low, use::storedInLds);
  }

  Value pointer = state.registers[amdgpu::stackPointer];
  call.hasStackPointer = !code.isKernel || !values.only(pointer, Stack);
  if (call.hasStackPointer)
    noteStackPointer(pointer);
  if (const Origin *stack = values.only(pointer, code.isKernel ? Constant : Stack))
    call.stackBytes = std::max(stack->offset, 0) / code.stackScale;
  noteArguments(call);
}

void Machine::noteArguments(Call &call) {
  for (uint32_t input = 0; input < inputCount; ++input) {
    bool isVector = input >= firstVectorInput;
    if (!isVector && (input < amdgpu::dispatchPointer || input > amdgpu::ldsKernelId))
      continue;
    Value value = state.registers[isVector ? firstVgpr + input - firstVectorInput : input];
    if (value == values.make({.kind = Input, .index = input})) {
      call.forwarded |= uint64_t(1) << input;
      continue;
    }
    ArrayRef<Origin> origins = values.origins(value);
    values.spendOnOrigins(origins.size() - 1);
    bool isCertain = origins.size() == 1 || values.isAddress(value);
    for (const Origin &origin : origins)
      if (origin.kind == Input || (origin.kind == Address && isVector))
        call.arguments.push_back({uint8_t(input), origin, isCertain});
  }
}

} // namespace offlink::device::verify
