// Names and limits that hold for every AMDGPU code object. Processor.h has those that vary.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace offlink::amdgpu {

constexpr llvm::StringLiteral triple = "amdgcn-amd-amdhsa";

/// A kernel's descriptor has the kernel's name, followed by this.
constexpr llvm::StringLiteral descriptorSuffix = ".kd";
/// The kernels that the runtime launches to run constructors and destructors.
constexpr llvm::StringLiteral startupKernels[] = {"amdgcn.device.init", "amdgcn.device.fini"};

/// In work-items.
constexpr uint32_t largestWorkGroup = 1024;

/// In bytes.
constexpr uint64_t widestLdsAccess = 16;

/// The owner of the ELF note that holds the metadata.
constexpr llvm::StringLiteral noteOwner = "AMDGPU";

/// Keys of the metadata.
namespace key {
constexpr llvm::StringLiteral version = "amdhsa.version", target = "amdhsa.target",
                              kernels = "amdhsa.kernels", printfFormats = "amdhsa.printf";
constexpr llvm::StringLiteral name = ".name", descriptor = ".symbol", vgprs = ".vgpr_count",
                              agprs = ".agpr_count", sgprs = ".sgpr_count",
                              scratchBytes = ".private_segment_fixed_size",
                              dynamicStack = ".uses_dynamic_stack",
                              ldsBytes = ".group_segment_fixed_size",
                              maxWorkGroupSize = ".max_flat_workgroup_size";
} // namespace key

/// How bitcode states what the back end needs to know.
constexpr llvm::StringLiteral codeObjectVersionFlag = "amdhsa_code_object_version",
                              printfFormatList = "llvm.printf.fmts",
                              workGroupSizeAttribute = "amdgpu-flat-work-group-size",
                              unusedInputPrefix = "amdgpu-no-";
/// Either of these, depending on the release, says that a function asks for no AGPRs.
constexpr llvm::StringLiteral agprAttributes[] = {"amdgpu-no-agpr", "amdgpu-agpr-alloc"};

} // namespace offlink::amdgpu
