// Symbol and file names of HIP and of the ROCm device libraries.
#pragma once

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace offlink {

namespace hip {

/// An object from the old HIP driver leaves these symbols undefined: the fat binary, and the handle
/// that the runtime returns for it. Each may have a suffix that stands for the unit.
constexpr llvm::StringLiteral fatBinaryPrefix = "__hip_fatbin",
                              handlePrefix = "__hip_gpubin_handle";
/// Only the object in which that driver defines them has this section.
constexpr llvm::StringLiteral handleSection = ".hip_gpubin_handle";

/// The magic number and version that precede a fat binary's address, in the record that registers
/// it.
constexpr uint64_t recordHeader = uint64_t{1} << 32 | 0x48495046;
/// What HIP 6 gives a work-item whose kernel has a dynamic stack: by default, and at most.
constexpr uint32_t defaultDynamicStackBytes = 1024, mostDynamicStackBytes = 16 * 1024;

} // namespace hip

namespace rocm {

/// The beginnings of the symbols of the ROCm device libraries.
constexpr llvm::StringLiteral symbolPrefixes[] = {"__ocml_", "__ockl_", "__oclc_"};
/// What all of those begin with, for a quick search.
constexpr llvm::StringLiteral commonPrefix = "__oc";
constexpr llvm::StringLiteral abiVersionSymbol = "__oclc_ABI_version";
/// The file by which a folder of device libraries is recognised.
constexpr llvm::StringLiteral mathLibrary = "ocml.bc";

inline bool isLibrarySymbol(llvm::StringRef name) {
  return llvm::any_of(symbolPrefixes,
                      [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
}

} // namespace rocm

} // namespace offlink
