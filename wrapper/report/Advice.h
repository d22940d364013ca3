// What a user could change, and what that would gain.
#pragma once

#include "wrapper/report/Report.h"

namespace offlink::wrapper {

struct Advice {
  /// docs/report.md lists the kinds.
  llvm::StringRef kind;
  std::string text;
};

/// `facts` is null for a kernel that came as machine code.
std::vector<Advice> adviseOnKernel(const KernelDescription &kernel,
                                   const device::KernelFacts *facts);

std::vector<Advice> adviseOnLink(const Report &report);

} // namespace offlink::wrapper
