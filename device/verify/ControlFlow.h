// Decodes a function and divides it into basic blocks.
#pragma once

#include "device/verify/AddressSites.h"
#include "device/verify/Decoder.h"

namespace offlink::device::verify {

struct Placed {
  const Instruction *instruction;
  uint32_t offset;
  /// The address site whose half this instruction completes.
  uint32_t site = none;
  /// Whether this is a jump that stays in the function, or the start of an address site.
  bool isExplained = false;
};

struct Block {
  /// Indices of instructions.
  uint32_t begin, end;
  llvm::SmallVector<uint32_t, 2> successors;
  /// Whether it branches to something that is not one of the function's instructions.
  bool strays = false;
};

struct ControlFlow {
  std::vector<Placed> instructions;
  std::vector<Block> blocks;
  llvm::SmallVector<uint32_t, 2> entries;
};

/// Fails if one of the function's address sites is not what it seemed.
llvm::Expected<ControlFlow> findControlFlow(const FunctionCode &code, Decoder &decoder);

} // namespace offlink::device::verify
