// The last step of a "-r" link, whose device code is already linked and registered.
#pragma once

#include "host/output/FatBinary.h"

namespace offlink::host {

/// A suffix for the entry tables, which keeps them apart from those of other objects.
std::string entryTableSuffix(llvm::ArrayRef<FatBinary> binaries);

/// Removes the device inputs from the object at `path`, and renames its entry tables.
llvm::Error sealRelocatable(llvm::StringRef path, llvm::StringRef tableSuffix);

} // namespace offlink::host
