// Runs the host linker on the user's arguments and the generated objects.
#pragma once

#include "host/Workspace.h"
#include "host/inputs/InputFiles.h"
#include "host/inputs/LinkLine.h"

namespace offlink::host {

/// Maps each temporary file with the host part of a bundle to the bundle that the user named.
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
