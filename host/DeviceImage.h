// Device code for one target, as a host file carries it.
#pragma once

#include "common/LlvmRelease.h"
#include "common/abi/TargetId.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace offlink::host {

constexpr llvm::StringRef imageSection = ".llvm.offloading";

/// The runtime that loads an image. LLVM's own numbering differs by release.
enum class OffloadKind { None, OpenMP, Cuda, Hip };

llvm::StringRef kindName(OffloadKind kind);
/// Returns None for a name that is not a kind's.
OffloadKind parseKindName(llvm::StringRef name);
/// Understands the numbers of every release.
OffloadKind decodeKind(unsigned number);

/// The section of a program that holds the images for that runtime.
llvm::StringRef fatBinarySection(OffloadKind kind);

/// Points into memory that its creator keeps.
struct DeviceImage {
  OffloadKind kind = OffloadKind::None;
  llvm::StringRef triple;
  /// A target ID; empty for a CPU, or for code that suits any processor.
  llvm::StringRef arch;
  llvm::StringRef features;
  llvm::StringRef contents;
  /// Its ID in the bundle that it was read from, if any.
  llvm::StringRef bundleId;

  TargetId target() const { return {triple, arch}; }
};

/// Reads offload binaries that stand back to back, as in a .llvm.offloading section.
llvm::Expected<std::vector<DeviceImage>> readOffloadBinaries(llvm::StringRef bytes);

/// Returns an offload binary for the OpenMP runtime.
std::string writeOffloadBinary(const DeviceImage &image);

} // namespace offlink::host

namespace offlink::release {
using host::OffloadKind;

/// Whether device bitcode from the release `producer` can be linked; 0 stands for native code.
/// OpenMP's runtime interface changes with every release. Before 19, bitcode did not state its code
/// object version in a way that is still understood, and its kernels would get the wrong arguments.
constexpr bool canLink(unsigned producer, OffloadKind kind) {
  unsigned oldest = kind == OffloadKind::OpenMP ? major : 19;
  return producer == 0 || (producer >= oldest && producer <= major);
}

inline llvm::StringRef perKindEntrySection(OffloadKind kind) {
  if (kind == OffloadKind::OpenMP)
    return "omp_offloading_entries";
  return kind == OffloadKind::Hip ? "hip_offloading_entries" : "cuda_offloading_entries";
}

inline llvm::StringRef entrySection(OffloadKind kind) {
  return hasSharedEntryTable ? sharedEntrySection : perKindEntrySection(kind);
}

} // namespace offlink::release
