// Decides from clang's commands whether offlink may compile a module in its place.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace offlink::plugin {

/// A macro that begins like this turns a workaround off.
constexpr llvm::StringLiteral skipMacro = "OFFLINK_SKIP_WORKAROUND=";

/// What this process, a `clang -cc1`, has been asked to do.
struct CompilerCommand {
  /// Why clang must compile the module itself. Empty if it need not.
  std::string obstacle;
  /// The wrapper's flags that mean the same as clang's.
  std::vector<std::string> wrapperFlags;

  /// An obstacle that this process's own flags show, or "".
  static std::string ownObstacle();
  /// Only if there is none. It asks the driver for the other commands, which takes a while.
  static CompilerCommand read(llvm::StringRef wrapper);
  static bool asksForSmallFiles();
  /// Whether it goes on to machine code, rather than writing IR.
  static bool generatesCode();
  static std::vector<std::string> skippedWorkarounds();
};

} // namespace offlink::plugin
