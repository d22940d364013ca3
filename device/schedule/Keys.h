// The key under which a compiled slice is cached.
#pragma once

#include "common/FileLedger.h"
#include "device/cut/Job.h"
#include "device/support/Digest.h"

namespace offlink::device {

/// The values of these flags that are files, whatever the flags mean.
std::vector<std::string> filesNamedBy(llvm::ArrayRef<std::string> flags);

/// The digests of their contents, in a row.
std::string digestFiles(llvm::ArrayRef<std::string> paths);

/// Covers the named files by their contents. LLVM reads them later, so `files` is to watch them.
Digest digestSettings(const Settings &settings, FileLedger &files);

/// Covers every part of a job, with digests standing for its settings and its pieces.
Digest keyOfJob(const Digest &settings, const Directives &directives,
                const std::vector<Interface> &callees, const std::vector<Digest> &pieces);

} // namespace offlink::device
