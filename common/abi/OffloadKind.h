// The runtimes that can load a device image.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace offlink {

/// LLVM has such a type too, but its numbers differ between releases.
enum class OffloadKind { None, OpenMP, Cuda, Hip };

constexpr OffloadKind runtimeKinds[] = {OffloadKind::OpenMP, OffloadKind::Cuda, OffloadKind::Hip};

inline llvm::StringRef kindName(OffloadKind kind) {
  constexpr llvm::StringLiteral names[] = {"none", "openmp", "cuda", "hip"};
  return names[static_cast<size_t>(kind)];
}

/// Returns None for an unknown name.
inline OffloadKind parseKindName(llvm::StringRef name) {
  for (OffloadKind kind : runtimeKinds)
    if (name == kindName(kind))
      return kind;
  return name == "hipv4" ? OffloadKind::Hip : OffloadKind::None;
}

} // namespace offlink
