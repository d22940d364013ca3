// What the package tools need from bitcode: a device module's kernels, a host module's sections.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace offlink::host {

struct BitcodeDescription {
  std::string triple;
  /// A target ID. Empty for a CPU, or for code that suits any processor.
  std::string arch;
  std::vector<std::string> kernels;
};

bool isGpuBitcode(llvm::StringRef bytes);
llvm::Expected<BitcodeDescription> describeBitcode(llvm::StringRef bytes);

/// Calls `visit` with each variable of host bitcode that holds carriers. The contents last as long
/// as the call.
llvm::Error forEachCarrierVariable(
    llvm::StringRef bytes,
    llvm::function_ref<llvm::Error(llvm::StringRef section, llvm::StringRef contents)> visit);

/// Returns host bitcode in which those variables hold `contents`, one for each.
llvm::Expected<std::string> replaceCarrierVariables(llvm::StringRef bytes,
                                                    llvm::ArrayRef<std::string> contents);

} // namespace offlink::host
