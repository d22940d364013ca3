#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_CODE_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_CODE_H

#include "runtime-stubs/interpreter/Syntax.h"

#include <memory>
#include <vector>

namespace offlink::stubs {

struct Instruction {
  Action action;
  unsigned size = 4;
  RegisterCounts registers;
  /// The last dispatch whose allotment `registers` was held against.
  uint64_t checkedIn = 0;
};

/// The executable segment of a loaded image, decoded as waves first reach each instruction.
class Code {
public:
  /// `functions` names what starts at each address.
  Code(const Region &segment, std::map<uint64_t, std::string> functions);

  /// Null if no instruction of this segment can start at `address`.
  Instruction *at(uint64_t address) {
    if (!segment.contains(address) || address % 4)
      return nullptr;
    std::unique_ptr<Instruction> &instruction = instructions[(address - segment.begin) / 4];
    if (!instruction)
      instruction = decode(address);
    return instruction.get();
  }

  /// The instruction's text and its place, for a message.
  std::string describe(uint64_t address) const;

private:
  struct Disassembly {
    std::string text;
    unsigned size;
    uint32_t firstWord;
  };

  Disassembly disassemble(uint64_t address) const;
  std::unique_ptr<Instruction> decode(uint64_t address) const;

  Region segment;
  std::map<uint64_t, std::string> functions;
  std::vector<std::unique_ptr<Instruction>> instructions;
};

} // namespace offlink::stubs

#endif
