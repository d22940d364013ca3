// What came of one workaround.
#pragma once

#include "llvm/ADT/Twine.h"

#include <string>

namespace llvm {
class Instruction;
} // namespace llvm

namespace offlink::workarounds {

struct Outcome {
  enum Kind : uint8_t { NotNeeded, Applied, CannotBeApplied };
  Kind kind = NotNeeded;
  /// For the last kind: the source line or else the function, and what the user can write instead.
  std::string where, why;

  static Outcome appliedIf(bool changed) { return {changed ? Applied : NotNeeded}; }
  static Outcome cannotBeApplied(const llvm::Instruction &place, const llvm::Twine &why);

  /// Of the outcomes at several places, the worst counts.
  Outcome &operator|=(Outcome other) {
    if (other.kind > kind)
      *this = std::move(other);
    return *this;
  }
};

} // namespace offlink::workarounds
