#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_ATOMICS_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_ATOMICS_H

#include "llvm/ADT/StringRef.h"

namespace offlink::stubs {

/// A read-modify-write of four or eight bytes.
struct Atomic {
  uint64_t (*update)(uint64_t old, uint64_t first, uint64_t second);
  unsigned size;

  /// By the name and type that LDS instructions use, as in `min` and `i32`.
  static std::optional<Atomic> forLds(llvm::StringRef name, llvm::StringRef type);
  /// By what follows `atomic_` in a flat, global or buffer instruction, as in `smin_x2` or
  /// `min_i64`.
  static std::optional<Atomic> forGlobal(llvm::StringRef name);
  /// Adds two `f16` or `bf16`.
  static std::optional<Atomic> packedSum(llvm::StringRef type);

  /// Gives the old value, and sets `changed` if the new one differs. Atomic for host threads too.
  uint64_t apply(std::byte *place, uint64_t first, uint64_t second, bool &changed) const;
};

} // namespace offlink::stubs

#endif
