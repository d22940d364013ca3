// One report on all targets of a compile, although each has its own run of the wrapper.
#pragma once

#include "common/Driver.h"
#include "wrapper/report/LinkRecord.h"

namespace offlink::wrapper {

/// Like `writeReports`, with the targets that came before the link's. Until the last has come, they
/// wait in a file beside the report.
llvm::Error writeReportsOfCompile(llvm::ArrayRef<std::string> paths, const driver::Compile &compile,
                                  const LinkRecord &link, llvm::Error outcome);

} // namespace offlink::wrapper
