#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_SOURCEMAP_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_SOURCEMAP_H

#include "runtime-stubs/interpreter/Memory.h"

#include <memory>
#include <string>
#include <vector>

namespace offlink::stubs {

/// What a loaded image's symbols and debug information say of its addresses.
class SourceMap {
public:
  struct Frame {
    std::string function, file;
    unsigned line, column;
  };
  struct Symbol {
    std::string name;
    Region region;
  };

  /// `file` is loaded at `base`.
  SourceMap(std::string file, uint64_t base);
  ~SourceMap();

  /// The innermost first, then those that it was inlined into. Empty without debug information.
  std::vector<Frame> framesAt(uint64_t address) const;
  /// The function or variable that starts last, at or before `address`.
  std::optional<Symbol> symbolAt(uint64_t address) const;

private:
  struct Reader;

  /// Most runs report nothing, so the file is read only on demand.
  Reader &reader() const;

  std::string file;
  uint64_t base;
  mutable std::unique_ptr<Reader> opened;
};

} // namespace offlink::stubs

#endif
