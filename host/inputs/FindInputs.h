// Finds the files of a link line as the host linker does: through -l, -L and linker scripts.
#pragma once

#include "host/inputs/InputFiles.h"
#include "host/inputs/LinkLine.h"

#include "llvm/TargetParser/Triple.h"

namespace offlink::host {

/// The error names every damaged file, and `inputs` then holds the others. A missing file is left
/// for the host linker to report.
llvm::Error readHostInputs(const LinkLine &line, const llvm::Triple &host, HostInputs &inputs);

} // namespace offlink::host
