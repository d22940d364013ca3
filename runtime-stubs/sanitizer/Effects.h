#ifndef OFFLINK_RUNTIME_STUBS_SANITIZER_EFFECTS_H
#define OFFLINK_RUNTIME_STUBS_SANITIZER_EFFECTS_H

#include "runtime-stubs/interpreter/Code.h"
#include "runtime-stubs/interpreter/MemoryInstruction.h"

#include "llvm/ADT/STLExtras.h"

namespace offlink::stubs {

/// How many operations of each kind an instruction leaves outstanding, if it waits for that kind.
struct Wait {
  std::optional<unsigned> loads, stores, ldsAndScalar;
};

/// A compute unit's vector cache is near. RDNA has a far one besides, which several units share.
/// Elsewhere one instruction does the work of invalidating both.
struct CacheControl {
  bool invalidatesNear = false, invalidatesFar = false, writesBack = false;
};

struct Comparison {
  Operand left, right;
  /// Off for SCC.
  Operand result;
  /// Zero if only a part of each operand is compared.
  unsigned bytes;
  bool testsEquality;
};

/// What the sanitizer must know of an instruction.
struct Effects {
  enum class Kind : uint8_t {
    Vector,
    Scalar,
    Memory,
    ScalarLoad,
    /// It moves values between lanes through the LDS unit, so its result comes late.
    Shuffle,
    /// A clock or a counter, which comes late and differs each time.
    Reading,
    Wait,
    CacheControl,
  };

  Kind kind;
  /// Those that it names, without `late`.
  llvm::SmallVector<Operand, 4> registers;
  /// The result, if it must be waited for.
  Operand late;
  bool readsVcc = false;
  /// It adds M0 to a register's number.
  bool isRelative = false;

  std::unique_ptr<MemoryInstruction> memory;
  std::unique_ptr<ScalarLoad> scalarLoad;
  std::unique_ptr<Comparison> comparison;
  Wait wait;
  CacheControl cache;

  static Effects of(const Code &code, uint64_t pc);
};

} // namespace offlink::stubs

#endif
