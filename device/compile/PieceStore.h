// Gathers the pieces that all slices need, and gets each once: from the cache, or from its input.
#pragma once

#include "device/LinkContext.h"

#include "llvm/ADT/MapVector.h"

namespace offlink::device {

class PieceStore {
public:
  struct Piece {
    std::string bitcode;
    Digest digest;
  };

  /// Returns the number under which the piece is found after `load`.
  size_t request(const Input &input, const Digest &inputDigest, PieceRecipe recipe);
  llvm::Error load(LinkContext &context);
  const Piece &operator[](size_t number) const { return entries[number].piece; }

private:
  struct Entry {
    /// Made without reading IR, so that an unchanged input is never parsed.
    Digest key;
    PieceRecipe recipe;
    Piece piece;
  };

  llvm::Error loadFrom(LinkContext &context, const Input &input, llvm::ArrayRef<size_t> numbers);

  std::vector<Entry> entries;
  llvm::StringMap<size_t> byKey;
  llvm::MapVector<const Input *, std::vector<size_t>> byInput;
};

} // namespace offlink::device
