// What a user could change, and what that would gain.
#pragma once

#include "wrapper/report/Report.h"

#include "llvm/Support/JSON.h"

#include <set>

namespace offlink::wrapper {

/// How many names one piece of advice lists.
constexpr size_t mostListed = 3;

struct Advice {
  /// docs/report.md lists the kinds.
  llvm::StringRef kind;
  std::string text;
  /// The slice that it is about, if it is about one.
  const TargetReport *target = nullptr;
  size_t slice = 0;
};

/// Adds the field "advice" to an open object.
void writeAdvice(llvm::json::OStream &json, llvm::ArrayRef<Advice> all);

/// `facts` is null for a kernel that came as machine code.
std::vector<Advice> adviseOnKernel(const KernelDescription &kernel,
                                   const device::KernelFacts *facts);

/// The functions that the advice on a kernel may name, both whole and as it writes them.
std::set<std::string> functionsInAdvice(const device::KernelFacts &facts);

std::vector<Advice> adviseOnLink(const Report &report);

} // namespace offlink::wrapper
