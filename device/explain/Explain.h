// Puts slices and their failures in the user's terms: kernels, objects and source lines.
#pragma once

#include "device/LinkContext.h"

namespace offlink::device {

/// Such as "kernel step(int*) in a.o".
std::string nameSlice(const ImageBuild &build, const Slice &slice);

/// All of the record that the plan decides.
SliceRecord recordOf(const ImageBuild &build, const Slice &slice);

/// What each slice found out about its kernels, completed from the index and the plan.
std::vector<KernelFacts> collectKernelFacts(const ImageBuild &build);

/// The start of the names of a slice's files under --save-temps.
std::string sliceTempsPrefix(llvm::StringRef prefix, const ImageBuild &build, size_t slice);

/// Succeeds if no diagnostic is an error.
llvm::Error explainCompileErrors(const ImageBuild &build, const Slice &slice,
                                 llvm::ArrayRef<Diagnostic> diagnostics);

std::string explainUndefined(const ImageBuild &build, llvm::StringRef symbol);

/// Prints the slices' remarks and warnings in a fixed order. Slices that hold copies of one
/// function say the same of it, and that is printed once.
void printDiagnostics(const ImageBuild &build, const Services &services);

/// Prints one line for each slice.
void printSlices(const ImageBuild &build, const Services &services);

} // namespace offlink::device
