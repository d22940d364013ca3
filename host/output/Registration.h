// The host object that holds a fat binary, and hands it to its runtime when the program starts.
#pragma once

#include "host/inputs/Selection.h"
#include "host/output/LargeImages.h"
#include "host/output/LaunchHooks.h"

#include "llvm/TargetParser/Triple.h"

namespace offlink::host {

struct RegistrationOptions {
  llvm::Triple host;
  /// Appended to the name of the entry table. A "-r" link sets it, so that a later link, with or
  /// without a wrapper, does not register the same entries again.
  std::string tableSuffix;
  /// The host linker may discard sections that no symbol refers to.
  bool mayCollectGarbage = false;
  LaunchHooks hooks;
  LargeImagePlacement placement;
  bool printModule = false;
};

/// Returns the path of the object.
llvm::Expected<std::string> writeRegistrationObject(const FatBinary &binary,
                                                    const Selection &selection,
                                                    const RegistrationOptions &options,
                                                    Workspace &workspace);

} // namespace offlink::host
