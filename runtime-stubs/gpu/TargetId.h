#ifndef OFFLINK_RUNTIME_STUBS_GPU_TARGETID_H
#define OFFLINK_RUNTIME_STUBS_GPU_TARGETID_H

#include "runtime-stubs/interpreter/Processor.h"

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace offlink::stubs {

/// What a code object is built for, such as `gfx90a:xnack-`. A feature that it does not name may be
/// on or off.
struct TargetId {
  std::string processor;
  std::optional<bool> sramEcc, xnack;

  static TargetId parse(llvm::StringRef text);
  /// A processor that the interpreter does not have gets no true name.
  static TargetId ofElfFlags(uint32_t flags);

  bool isGeneric() const { return llvm::StringRef(processor).ends_with("-generic"); }
  bool suits(const Processor &model, bool hasXnack) const;
  std::string text() const;
};

} // namespace offlink::stubs

#endif
