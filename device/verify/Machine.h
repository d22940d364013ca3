// Runs one basic block on values that stand for sets of origins.
#pragma once

#include "device/verify/ControlFlow.h"
#include "device/verify/State.h"

#include <map>

namespace offlink::device::verify {

/// What the last pass over a function writes down.
struct Record {
  FunctionSummary summary;
  std::map<Origin, Uses> addressUses;
};

class Machine {
public:
  /// `record` is null while the states are still changing.
  Machine(const FunctionCode &code, Values &values, State &state, Record *record)
      : code(code), values(values), state(state), record(record) {}

  void run(llvm::ArrayRef<Placed> block);

private:
  struct Write {
    uint16_t reg;
    Value value;
    State::Parts lanes;
  };

  // Machine.cpp
  Value read(Operand operand, unsigned word = 0);
  void write(Operand operand, unsigned word, Value value, State::Parts lanes = {});
  void commitWrites();
  void changeExec(Instruction::Exec change);
  void blurRegisters();
  void execute(const Step &step);
  Value evaluate(const Step &step, unsigned word);
  bool isInFrame(Value value) const;
  Value sum(Value a, Value b);
  Value mix(const Step &step);
  void noteOperands(const Step &step);
  void note(Value value, Uses uses);

  // MachineAccesses.cpp
  void access(const Access &access);
  bool isStackAccess(const Access &access);
  std::optional<int64_t> frameOffset(const Access &access);
  void accessStack(const Access &access);
  void noteFlatStackAccess(const Access &access);
  void noteStored(const Access &access, Uses uses);

  // MachineCalls.cpp
  void transfer(const Placed &placed);
  void noteCall(Operand target);
  void noteArguments(Call &call);
  void noteStackPointer(Value value);
  void noteProblem(const Placed &placed, llvm::StringRef what);

  const FunctionCode &code;
  Values &values;
  State &state;
  Record *record;

  llvm::SmallVector<Write, 4> writes;
  /// What vector registers held when the block last changed EXEC, if they were written since.
  llvm::SmallVector<std::pair<uint16_t, Value>> hidden;
  bool hasChangedExec = false, isIndexing = false;
};

} // namespace offlink::device::verify
