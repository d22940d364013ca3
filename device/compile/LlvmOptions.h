// The part of the compile options that lives outside a job: in LLVM's global flags, and in files.
#pragma once

#include "device/compile/Job.h"
#include "device/support/Digest.h"

namespace offlink::device {

/// The plugins, and the files that LLVM's flags name, such as profiles.
std::vector<std::string> namedFiles(const CompileOptions &options);

/// Covers the named files by their contents.
Digest digestSettings(const Settings &settings);

} // namespace offlink::device
