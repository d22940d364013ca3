// Debian keeps libomptarget where the loader does not look, so what needs it gets a run path.
#pragma once

#include "host/Workspace.h"
#include "host/inputs/InputFiles.h"
#include "host/inputs/LinkLine.h"

namespace offlink::host {

/// Whether the line links the libomptarget of offlink's LLVM, and its own run path leads to none.
bool lacksRunPath(const LinkLine &line, const HostInputs &inputs);

/// Whether the linker leaves libomptarget out if nothing calls it.
bool mayDropRuntime(const LinkLine &line);

bool needsRuntime(llvm::StringRef linkedFile);

/// Adds libomptarget's folder, so that the loader still finds all else where it did.
llvm::Expected<LinkLine> withRunPath(const LinkLine &line, llvm::StringRef linker,
                                     Workspace &workspace);

} // namespace offlink::host
