// An edit moves the lines below it, and changes its file's checksum. So a piece is written with
// placeholders for both: its lines are numbered in the order in which they turn up. The piece, and
// so its slice's key, then stays the same, and the link puts the real ones into the compiled
// object.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace offlink::device {

/// What the placeholders of one piece stand for.
struct Placeholders {
  struct Checksum {
    /// In hexadecimal.
    std::string placeholder, real;
    static void fields(auto &self, auto &visit) { visit(self.placeholder, self.real); }
  };

  /// The placeholder of `lines[0]`. The others follow.
  uint32_t firstLine = 0;
  std::vector<uint32_t> lines;
  std::vector<Checksum> checksums;
  /// Of the names that hold placeholders. Any other text may only look as if it did.
  std::vector<uint64_t> nameHashes;

  static void fields(auto &self, auto &visit) {
    visit(self.firstLine, self.lines, self.checksums, self.nameHashes);
  }
};

// DWARF gives a line as many bytes as it needs, so a placeholder must be as wide as the real one.
// Each input has a range of its own, as a slice mixes their pieces.
constexpr uint32_t firstNarrowLine = 256, linesOfRange = 1 << 20, lineRanges = 2047;

/// Any other number is returned as it is.
uint32_t realLineOf(llvm::ArrayRef<Placeholders> pieces, uint32_t line);

/// Changes the line in each ":LINE:COLUMN" or ":LINE: " of a message or a name, such as
/// "(lambda at a.h:1:2)".
std::string changeLinesIn(llvm::StringRef text, llvm::function_ref<uint32_t(uint32_t)> change);

} // namespace offlink::device
