// Runs the host linker on the user's arguments and the generated objects.
#pragma once

#include "host/HostInputs.h"
#include "host/Workspace.h"

namespace offlink::host {

/// Host code that was taken out of a bundle: the temporary file, and the user's.
using Substitutions = std::map<std::string, std::string>;

/// Returns `line` without the files that hold only device code, and with each bundle replaced by
/// its host part. The host linker can read neither.
llvm::Expected<LinkLine> withoutDeviceFiles(const LinkLine &line, const HostInputs &inputs,
                                            Workspace &workspace, Substitutions &substitutions);

struct HostLinkAdditions {
  /// Generated objects. They precede the user's arguments, where no archive state applies to them
  /// and every library can serve them.
  std::vector<std::string> objects;
  /// A generated linker script, or empty.
  std::string script;
  std::vector<std::string> options;
  /// Files that only the device link read, for the dependency file.
  std::vector<std::string> dependencies;
  Substitutions substitutions;
};

llvm::Error runHostLink(llvm::StringRef linker, const LinkLine &line,
                        const HostLinkAdditions &additions, Workspace &workspace);

} // namespace offlink::host
