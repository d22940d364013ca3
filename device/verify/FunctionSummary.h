// What one function uses and whom it calls. Addresses are named by the sites that form them, so a
// summary holds wherever the function and its targets lie.
#pragma once

#include "common/abi/Processor.h"

#include <compare>
#include <string>
#include <vector>

namespace offlink::device::verify {

/// The registers whose values on entry are followed: s0 to s31, then v0 to v31.
constexpr unsigned firstVectorInput = 32, inputCount = 64;

/// One place that a register's value may have come from.
struct Origin {
  enum class Kind : uint8_t {
    Unknown,
    /// Unknown, but loaded from LDS or from global memory.
    Lds,
    Global,
    Constant,
    /// The stack pointer on entry, plus `offset` in the stack pointer's units.
    Stack,
    /// The same as a work-item's private address, plus `offset` bytes.
    Frame,
    /// The high half of a flat address of the stack, or of LDS.
    PrivateBase,
    SharedBase,
    /// What the input register `index` held on entry, plus `offset`.
    Input,
    /// A part of what site `index` forms, plus `offset`, and then loaded through `loads` times.
    Address,
  };
  static constexpr int32_t anyOffset = INT32_MIN;

  Kind kind = Kind::Unknown;
  uint32_t index = 0;
  uint8_t loads = 0;
  int32_t offset = 0;

  auto operator<=>(const Origin &) const = default;
  static void fields(auto &self, auto &visit) {
    visit(self.kind, self.index, self.loads, self.offset);
  }
};

/// What becomes of a value, as a set of bits.
using Uses = uint16_t;
namespace use {
constexpr Uses dereferenced = 1, computed = 2;
/// One of the three packed work-item IDs is taken out of it.
constexpr Uses fieldX = 4, fieldY = 8, fieldZ = 16;
/// It is stored where other kernels can read it, or it goes somewhere that cannot be followed.
constexpr Uses published = 32, lost = 64;
constexpr Uses storedInLds = 128, called = 256, returned = 512;
} // namespace use

/// What remains true of a value's uses if the register may have held something else instead.
constexpr Uses weaken(Uses uses) {
  return (uses & (use::published | use::lost) ? use::lost : 0) | (uses & use::storedInLds);
}

struct AddressUse {
  Origin origin;
  Uses uses;

  static void fields(auto &self, auto &visit) { visit(self.origin, self.uses); }
};

struct Argument {
  /// The callee's input.
  uint8_t input;
  Origin origin;
  /// False if the register may hold something unrelated instead, which often means that it is dead.
  bool isCertain;

  static void fields(auto &self, auto &visit) { visit(self.input, self.origin, self.isCertain); }
};

struct Call {
  /// Only origins of the kind Address if the call was followed. Otherwise one of the first three.
  std::vector<Origin> targets;
  /// Where the callee's frame begins, in bytes from the beginning of the caller's.
  uint32_t stackBytes = 0;
  /// False in a kernel that has not set the stack pointer.
  bool hasStackPointer = true;
  /// The inputs that the callee receives just as the caller did, as a set of bits.
  uint64_t forwarded = 0;
  /// The other registers that hold inputs or addresses.
  std::vector<Argument> arguments;

  static void fields(auto &self, auto &visit) {
    visit(self.targets, self.stackBytes, self.hasStackPointer, self.forwarded, self.arguments);
  }
};

struct FunctionSummary {
  /// Why the rest is incomplete, as a phrase that follows the function's name. Usually empty.
  std::string problem;
  bool isKernel = false;
  RegisterCounts registers;
  bool usesVcc = false, namesFlatScratch = false;
  /// Whether it branches by a mask of 32 lanes, and by one of 64.
  bool hasNarrowMask = false, hasWideMask = false;
  /// The furthest that the stack pointer or an access at a known address goes.
  uint32_t frameBytes = 0, ldsBytes = 0;
  /// Whether the stack pointer gets an amount that is only known at run time, or an unknown value.
  bool growsStack = false, losesStackPointer = false;
  /// The ways in which it reaches its frame.
  bool usesScratchBuffer = false, usesFlatScratch = false;
  std::vector<Uses> inputUses = std::vector<Uses>(inputCount);
  std::vector<AddressUse> addressUses;
  std::vector<Call> calls;

  static void fields(auto &self, auto &visit) {
    visit(self.problem, self.isKernel, self.registers, self.usesVcc, self.namesFlatScratch,
          self.hasNarrowMask, self.hasWideMask, self.frameBytes, self.ldsBytes, self.growsStack,
          self.losesStackPointer, self.usesScratchBuffer, self.usesFlatScratch, self.inputUses,
          self.addressUses, self.calls);
  }
};

} // namespace offlink::device::verify
