// Which program the host linker is. Its name does not tell, as "ld" may be any of them.
#pragma once

#include "host/Workspace.h"

namespace offlink::host {

enum class LinkerKind { Gnu, Gold, Lld, Mold, Unknown };

/// This runs the linker, so ask only where the answer matters.
llvm::Expected<LinkerKind> identifyLinker(llvm::StringRef linker, Workspace &workspace);

} // namespace offlink::host
