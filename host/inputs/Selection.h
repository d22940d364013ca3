// Which objects the host linker takes.
#pragma once

#include "host/Workspace.h"
#include "host/inputs/InputFiles.h"
#include "host/inputs/LinkLine.h"

namespace offlink::host {

/// The objects with device code or offload entries. They point into the HostInputs.
struct Selection {
  /// In the order in which the host linker prefers their definitions.
  std::vector<const HostObject *> taken;
  /// Not taken by the host linker. Their device code is linked only if other device code needs it.
  std::vector<const HostObject *> left;
  /// What the host linker said, if it was asked and failed.
  std::string hostErrors;
};

/// Runs a trial link if the host linker's choice can affect the device code. Files that the trial
/// reads and `inputs` lacks are added to it.
llvm::Expected<Selection> selectObjects(HostInputs &inputs, const LinkLine &line,
                                        llvm::StringRef linker, Workspace &workspace);

/// The files that the host linker opens, as it lists them in a trial link.
llvm::Expected<std::vector<std::string>>
listLinkerInputs(const LinkLine &line, llvm::StringRef linker, Workspace &workspace);

} // namespace offlink::host
