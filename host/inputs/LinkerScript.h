// Finds the files that a linker script names.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <vector>

namespace offlink::host {

struct ScriptReference {
  enum class Kind { Input, SearchPath, Include };
  Kind kind;
  /// A path, or for an input also "-lNAME".
  llvm::StringRef name;
};

/// Skips whatever it does not know: judging the script is the host linker's job.
std::vector<ScriptReference> findScriptReferences(llvm::StringRef script);

} // namespace offlink::host
