// Which objects the host linker takes.
#pragma once

#include "host/HostInputs.h"
#include "host/Workspace.h"

namespace offlink::host {

/// The objects that have to do with offloading. They point into the HostInputs.
struct Selection {
  /// In the order in which the host linker prefers their definitions.
  std::vector<const HostObject *> taken;
  /// Their device code is linked only if other device code needs it.
  std::vector<const HostObject *> left;
  /// What the host linker said, if it was asked and failed.
  std::string hostErrors;
};

/// Asks the host linker if the answer can matter, and adds to `inputs` the files it turns out to
/// read.
llvm::Expected<Selection> selectObjects(HostInputs &inputs, const LinkLine &line,
                                        llvm::StringRef linker, Workspace &workspace);

} // namespace offlink::host
