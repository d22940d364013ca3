// Every difference between the LLVM releases that offlink can be built against. The OFFLINK_ macros
// are the answers of the probes in cmake/LlvmFeatures.cmake.
#pragma once

#include "LlvmFeatures.h"
#include "common/abi/OffloadKind.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/TargetParser/TargetParser.h"
#include "llvm/TargetParser/Triple.h"
// Later releases keep the AMDGPU part of TargetParser.h here.
#if __has_include("llvm/TargetParser/AMDGPUTargetParser.h")
#include "llvm/TargetParser/AMDGPUTargetParser.h"
#endif

namespace offlink::release {

/// For messages, paths and what no probe can find out.
constexpr unsigned major = LLVM_VERSION_MAJOR;

// Files from other releases.

/// Whether device bitcode from the release `producer` can be linked; 0 stands for native code.
/// OpenMP's runtime interface changes with every release. Before 19, bitcode did not state its code
/// object version in a way that is still understood, and its kernels would get the wrong arguments.
constexpr bool canLink(unsigned producer, OffloadKind kind) {
  unsigned oldest = kind == OffloadKind::OpenMP ? major : 19;
  return producer == 0 || (producer >= oldest && producer <= major);
}

/// The kind that a number in an offload binary or entry stands for, whichever release wrote it.
constexpr OffloadKind decodeKind(unsigned number) {
  switch (number) {
  case 1:
    return OffloadKind::OpenMP;
  case 2:
    return OffloadKind::Cuda;
  case 3: // Before 21.
  case 4:
    return OffloadKind::Hip;
  default:
    return OffloadKind::None;
  }
}

// What clang and the bundler write.

/// Which of the layouts in common/abi/EntryLayout.h an entry has.
constexpr bool hasWideEntries = OFFLINK_WIDE_ENTRIES;
/// Whether all runtimes share one entry table, or each has its own.
constexpr bool hasSharedEntryTable = OFFLINK_SHARED_ENTRY_TABLE;
constexpr llvm::StringRef sharedEntrySection = "llvm_offload_entries";

inline llvm::StringRef perKindEntrySection(OffloadKind kind) {
  if (kind == OffloadKind::OpenMP)
    return "omp_offloading_entries";
  return kind == OffloadKind::Hip ? "hip_offloading_entries" : "cuda_offloading_entries";
}

inline llvm::StringRef entrySection(OffloadKind kind) {
  return hasSharedEntryTable ? sharedEntrySection : perKindEntrySection(kind);
}

/// Whether the OpenMP device runtime is a device archive, named by -l, or a host archive of offload
/// binaries.
constexpr bool hasDeviceRuntimeArchive = OFFLINK_DEVICE_RUNTIME_ARCHIVE;
constexpr llvm::StringLiteral deviceRuntimeLibrary = "ompdevice",
                              hostRuntimeArchive = "libomptarget.devicertl.a";
/// Whether clang defines __oclc_ABI_version in every unit.
constexpr bool definesAbiVersion = OFFLINK_DEFINES_ABI_VERSION;

/// Whether libomptarget allocates a pool for the device's heap. Only a device would show it, so it
/// has no probe. A wrong "no" costs a second pool, and a wrong "yes" leaves an image its own.
constexpr bool hasDeviceMemoryPool = major < 22;

/// The ID of the empty entry that begins a HIP fat binary.
constexpr llvm::StringRef hostBundleId = OFFLINK_HOST_BUNDLE_ID;

// What the AMDGPU back end does.

/// Whether it adds these passes to the LTO pipeline, after LDS lowering.
constexpr bool ltoRunsAttributor = OFFLINK_LTO_RUNS_ATTRIBUTOR,
               ltoInfersAddressSpaces = OFFLINK_LTO_INFERS_ADDRESS_SPACES;
/// False if it fails on a tail call through a uniform pointer that has been loaded into VGPRs.
constexpr bool hasIndirectTailCalls = OFFLINK_INDIRECT_TAIL_CALLS;

// LLVM's C++ API. Parameters are `auto` so that this header need not include LLVM's larger ones.
// OFFLINK_OPTION_STRING_TABLE says whether TableGen puts all option names into one string table.

/// A triple, in the form that Module and TargetRegistry take.
inline auto tripleArgument(const llvm::Triple &triple) {
#if OFFLINK_TRIPLE_ARGUMENTS
  return triple;
#else
  return triple.str();
#endif
}

#if __has_include("llvm/Plugins/PassPlugin.h")
#define OFFLINK_PASS_PLUGIN_HEADER "llvm/Plugins/PassPlugin.h"
#else
#define OFFLINK_PASS_PLUGIN_HEADER "llvm/Passes/PassPlugin.h"
#endif

/// Qualifies an override of OptPassGate::shouldRunPass.
#if OFFLINK_CONST_PASS_GATE
#define OFFLINK_PASS_GATE_CONST const
#else
#define OFFLINK_PASS_GATE_CONST
#endif

/// The legacy pass that holds each function's register mask, and the way to those masks.
#if OFFLINK_REGISTER_USAGE_WRAPPER
#define OFFLINK_REGISTER_USAGE_PASS llvm::PhysicalRegisterUsageInfoWrapperLegacy
auto &registerMasksOf(auto &pass) { return pass.getPRUI(); }
#else
#define OFFLINK_REGISTER_USAGE_PASS llvm::PhysicalRegisterUsageInfo
auto &registerMasksOf(auto &pass) { return pass; }
#endif

/// The parameter attribute that says a function keeps no copy of a pointer. Give it
/// llvm::Attribute.
template <class Attribute> Attribute notCaptured(auto &context) {
#if OFFLINK_NO_CAPTURE_ATTRIBUTE
  return Attribute::get(context, Attribute::NoCapture);
#else
  return Attribute::get(context, Attribute::Captures, uint64_t{0});
#endif
}

/// What a getter of TargetMachine returns, as a reference; and a reference, as MCContext takes it.
#if OFFLINK_MC_REFERENCES
const auto &fromMachine(const auto &info) { return info; }
const auto &forContext(const auto &info) { return info; }
#else
const auto &fromMachine(const auto *info) { return *info; }
const auto *forContext(const auto &info) { return &info; }
#endif

inline llvm::DataExtractor littleEndianReader(llvm::StringRef bytes) {
#if OFFLINK_EXTRACTOR_ADDRESS_SIZE
  return {bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8};
#else
  return {bytes, /*IsLittleEndian=*/true};
#endif
}

/// Runs lto::opt on a whole module, with these pass plugins. Needs llvm/LTO/LTOBackend.h.
void optimizeForLto(auto &config, const auto &plugins, auto &machine, auto &module) {
#if OFFLINK_PLUGIN_FILENAMES
  config.PassPluginFilenames = plugins;
#else
  config.PassPlugins = plugins;
#endif
#if OFFLINK_LTO_LIBRARY_FUNCTIONS
  opt(config, &machine, /*Task=*/0, module, /*IsThinLTO=*/false, nullptr, nullptr, {}, {});
#else
  opt(config, &machine, /*Task=*/0, module, /*IsThinLTO=*/false, nullptr, nullptr, {});
#endif
}

/// Later releases use the pipeline of -O2, and leave the rest to the functions' attributes.
template <class OptimizationLevel>
constexpr bool hasPipelineForSize = requires { OptimizationLevel::Os; };

/// Later releases number the source operations that a debugger steps through. Gives a DILocation
/// the number `change(number)`, if it has one.
template <class Location> Location *renumberAtom(Location *place, [[maybe_unused]] auto change) {
  if constexpr (requires { place->getAtomGroup(); })
    if (place && place->getAtomGroup())
      return Location::get(place->getContext(), place->getLine(), place->getColumn(),
                           place->getScope(), place->getInlinedAt(), place->isImplicitCode(),
                           change(place->getAtomGroup()), place->getAtomRank());
  return place;
}

/// Completes the optimisation records of an LLVMContext. Needs llvm/IR/LLVMRemarkStreamer.h.
void finishRemarkRecords([[maybe_unused]] auto &context) {
#if OFFLINK_FINALIZES_REMARKS
  finalizeLLVMOptimizationRemarks(context);
#endif
}

} // namespace offlink::release
