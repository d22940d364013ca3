#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_CODE_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_CODE_H

#include "runtime-stubs/interpreter/Syntax.h"

#include <unordered_map>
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
    Instruction *&instruction = byAddress[(address - segment.begin) / 4];
    if (!instruction)
      instruction = decode(address);
    return instruction;
  }

  /// The instruction's text and its place, for a message.
  std::string describe(uint64_t address) const;

private:
  struct Disassembly {
    std::string text;
    unsigned size;
  };

  Disassembly disassemble(uint64_t address) const;
  uint64_t bitsAt(uint64_t address) const;
  Instruction *decode(uint64_t address);

  Region segment;
  std::map<uint64_t, std::string> functions;
  std::vector<Instruction *> byAddress;
  /// Most encodings recur, and decoding costs as much as running a hundred instructions. These are
  /// the ones of one word, and of two.
  std::array<std::unordered_map<uint64_t, Instruction>, 2> byEncoding;
};

} // namespace offlink::stubs

#endif
