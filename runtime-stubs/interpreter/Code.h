#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_CODE_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_CODE_H

#include "runtime-stubs/interpreter/Syntax.h"

#include <unordered_map>
#include <vector>

namespace offlink::stubs {

/// What `--stats` counts apart. An atomic is not also counted as an access.
enum class InstructionKind : uint8_t { Global, Flat, Lds, Scratch, Atomic, Barrier, Other };
constexpr size_t instructionKinds = size_t(InstructionKind::Other) + 1;

struct Instruction {
  Action action;
  uint8_t size = 4;
  InstructionKind kind = InstructionKind::Other;
  /// Counts the distinct instructions of one Code, for tables about them.
  uint32_t number = 0;
  RegisterCounts registers;
  /// The last dispatch whose allotment `registers` was held against.
  uint64_t checkedIn = 0;
};

/// The executable segment of a loaded image, decoded as waves first reach each instruction.
class Code {
public:
  Code(const Region &segment, Isa isa);
  Code(const Code &) = delete;
  Code &operator=(const Code &) = delete;
  ~Code();

  const Isa isa;

  /// Null if no instruction of this segment can start at `address`.
  Instruction *at(uint64_t address) {
    if (!segment.contains(address) || address % 4)
      return nullptr;
    Instruction *&instruction = byAddress[(address - segment.begin) / 4];
    if (!instruction)
      instruction = decode(address);
    return instruction;
  }

  std::string textAt(uint64_t address) const { return disassemble(address).text; }
  uint32_t wordAt(uint64_t address) const;

private:
  struct Disassembly {
    std::string text;
    unsigned size;
  };

  Disassembly disassemble(uint64_t address) const;
  Instruction *decode(uint64_t address);

  Region segment;
  /// It keeps state, which is safe because one dispatch runs at a time.
  void *disassembler;
  std::vector<Instruction *> byAddress;
  /// Most encodings recur, and decoding costs as much as running a hundred instructions. The keys
  /// point into the segment.
  std::unordered_map<std::string_view, Instruction> byEncoding;
};

} // namespace offlink::stubs

#endif
