// What a finished device image, from any toolchain, says about its kernels.
#pragma once

#include "common/abi/Occupancy.h"

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace offlink {

struct KernelDescription {
  std::string name;
  /// "SPMD", "SPMDized", "generic" or "bare"; empty unless it is an OpenMP kernel for a GPU.
  llvm::StringRef mode;
  /// Of the kernel itself, without the functions that it calls.
  uint64_t codeBytes = 0;
  /// Only AMDGPU code objects, from version 3 on, state these.
  std::optional<Resources> resources;
  std::optional<Occupancy> occupancy;
  /// Empty until the reports or tools give it one.
  std::string shortName;
  /// Whether `resources->vgprs` counts the AGPRs too, as they share one file.
  bool vgprsIncludeAgprs = false;
};

struct ImageDescription {
  /// "code object v5", "cubin", "shared library" or "object".
  std::string format;
  /// As the image itself states them. `arch` is a target ID, and empty for a CPU.
  std::string triple, arch;
  std::vector<KernelDescription> kernels;
  /// False for a format whose kernels offlink cannot read.
  bool listsKernels = true;
  /// False for bitcode and relocatable objects, whose kernels a link may still change.
  bool isLinked = false;
};

/// Reads an ELF file for AMDGPU, NVPTX or a CPU.
llvm::Expected<ImageDescription> describeElf(llvm::StringRef bytes);

} // namespace offlink
