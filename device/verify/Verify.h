// Judges a linked AMDGPU code object by its bytes alone. docs/verify.md lists the rules.
#pragma once

#include "device/schedule/Cache.h"
#include "device/schedule/Workers.h"

namespace offlink::device {

struct Finding {
  enum class Severity : uint8_t {
    /// The image shows that the rule is broken.
    Unsound,
    /// The code could not be followed far enough to tell.
    Unproven,
    /// The hardware allows it, but some runtime does not.
    RuntimeLimit,
  };

  Severity severity;
  /// The kernel's symbol; empty if the finding is about the whole image.
  std::string kernel;
  /// A short name that does not change between releases.
  std::string rule;
  std::string text;
};

/// The rule that a kernel's registers let its largest work-group fit a compute unit.
constexpr llvm::StringLiteral workGroupFitRule = "work-group";
/// The rules that an access at a constant address can break, even in a branch that is never taken.
constexpr llvm::StringLiteral stackRule = "stack", ldsRule = "lds";

/// Whether the header is that of an AMDGPU shared object, the only input that can be verified.
bool isLinkedCodeObject(llvm::StringRef image);

/// Findings about the image come first, then each kernel's, sorted by the kernel's symbol.
/// Fails only if the image is too damaged to read, or a worker cannot be started.
llvm::Expected<std::vector<Finding>> verifyCodeObject(llvm::StringRef image, Cache &cache,
                                                      Workers &workers);

} // namespace offlink::device
