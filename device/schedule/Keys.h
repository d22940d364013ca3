// The key under which a compiled slice is cached.
#pragma once

#include "device/cut/Job.h"
#include "device/support/Digest.h"

namespace offlink::device {

/// The plugins, and the files that LLVM's flags name, such as profiles.
std::vector<std::string> namedFiles(const CompileOptions &options);

/// Covers the named files by their contents.
Digest digestSettings(const Settings &settings);

/// Covers every part of a job, with digests standing for its settings and its pieces.
Digest keyOfJob(const Digest &settings, const Directives &directives,
                const std::vector<Interface> &callees, const std::vector<Digest> &pieces);

} // namespace offlink::device
