// What differs between the LLVM releases that offlink can be built against.
#pragma once

#include "llvm/Config/llvm-config.h"
#include "llvm/TargetParser/Triple.h"

namespace offlink::release {

constexpr unsigned major = LLVM_VERSION_MAJOR;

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

/// A triple, in the form that Module and TargetRegistry take.
inline auto tripleArgument(const llvm::Triple &triple) {
#if LLVM_VERSION_MAJOR >= 21
  return triple;
#else
  return triple.str();
#endif
}

#if LLVM_VERSION_MAJOR < 20
#define OFFLINK_PASS_GATE_CONST
/// The name of the legacy pass that holds each function's register mask.
#define OFFLINK_REGISTER_USAGE_PASS llvm::PhysicalRegisterUsageInfo
auto &registerMasksOf(auto &pass) { return pass; }
void finishRemarkRecords(auto &) {}
#else
#define OFFLINK_PASS_GATE_CONST const
#define OFFLINK_REGISTER_USAGE_PASS llvm::PhysicalRegisterUsageInfoWrapperLegacy
auto &registerMasksOf(auto &pass) { return pass.getPRUI(); }
void finishRemarkRecords(auto &context) { finalizeLLVMOptimizationRemarks(context); }
#endif

/// Whether the AMDGPU back end adds these passes to the LTO pipeline, after LDS lowering.
constexpr bool ltoRunsAttributor = major >= 20, ltoInfersAddressSpaces = major >= 20;
/// 19's AMDGPU back end fails on one whose target is uniform but has been loaded into VGPRs.
constexpr bool hasIndirectTailCalls = major >= 20;

} // namespace offlink::release
