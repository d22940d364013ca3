// What differs on the host side between the LLVM releases that offlink can be built against.
#pragma once

#include "host/DeviceImage.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/TargetParser/Triple.h"

namespace offlink::host::release {

constexpr unsigned major = LLVM_VERSION_MAJOR;

/// Whether device bitcode from the release `producer` can be linked; 0 stands for native code.
/// OpenMP's runtime interface changes with every release. Before 19, bitcode did not state its code
/// object version in a way that is still understood, and its kernels would get the wrong arguments.
constexpr bool canLink(unsigned producer, OffloadKind kind) {
  unsigned oldest = kind == OffloadKind::OpenMP ? major : 19;
  return producer == 0 || (producer >= oldest && producer <= major);
}

/// Whether all runtimes share one table of 56-byte entries, or each has its own of 32-byte ones.
constexpr bool hasSharedEntryTable = major >= 20;
constexpr llvm::StringRef sharedEntrySection = "llvm_offload_entries";

/// Whether the OpenMP device runtime is a device archive, or a host archive of offload binaries.
constexpr bool hasDeviceRuntimeArchive = major >= 21;
constexpr llvm::StringLiteral hostRuntimeArchive = "libomptarget.devicertl.a";
/// Whether clang defines __oclc_ABI_version in every unit.
constexpr bool definesAbiVersion = major < 21;

constexpr unsigned compressedBundleVersion = major >= 21 ? 3 : 2;
constexpr llvm::StringRef hostBundleId =
    major >= 21 ? "host-x86_64-unknown-linux-gnu-" : "host-x86_64-unknown-linux--";

inline llvm::StringRef perKindEntrySection(OffloadKind kind) {
  if (kind == OffloadKind::OpenMP)
    return "omp_offloading_entries";
  return kind == OffloadKind::Hip ? "hip_offloading_entries" : "cuda_offloading_entries";
}

inline llvm::StringRef entrySection(OffloadKind kind) {
  return hasSharedEntryTable ? sharedEntrySection : perKindEntrySection(kind);
}

/// A triple, in the form that Module and TargetRegistry take.
inline auto tripleArgument(const llvm::Triple &triple) {
#if LLVM_VERSION_MAJOR >= 21
  return triple;
#else
  return triple.str();
#endif
}

} // namespace offlink::host::release
