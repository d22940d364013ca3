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

/// The first code object version that can leave a stack's size to the launch.
constexpr unsigned dynamicStackVersion = 5;
/// A kernel's code starts at a multiple of the first. Firmware that preloads its arguments skips
/// the second.
constexpr uint32_t entryAlignment = 256, preloadHeaderBytes = 256;

/// From COMPUTE_PGM_RSRC2, whose field LLVM's releases name differently.
constexpr uint32_t userSgprCount(uint32_t rsrc2) { return rsrc2 >> 1 & 31; }

/// The SGPRs in which a function receives its implicit inputs. The IDs are x, y and z in turn.
constexpr uint8_t dispatchPointer = 4, queuePointer = 6, implicitArguments = 8, dispatchId = 10,
                  workGroupIds = 12, ldsKernelId = 15, returnAddress = 30, stackPointer = 32;
/// The VGPR that holds a function's three work-item IDs. Those before it are for arguments.
constexpr uint8_t workItemIdsVgpr = 31, workItemIdBits = 10;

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
                              maxWorkGroupSize = ".max_flat_workgroup_size",
                              requiredWorkGroupSize = ".reqd_workgroup_size";
} // namespace key

/// How bitcode states what the back end needs to know.
constexpr llvm::StringLiteral codeObjectVersionFlag = "amdhsa_code_object_version",
                              printfFormatList = "llvm.printf.fmts",
                              workGroupSizeAttribute = "amdgpu-flat-work-group-size",
                              unusedInputPrefix = "amdgpu-no-";
/// Either of these, depending on the release, says that a function asks for no AGPRs.
constexpr llvm::StringLiteral agprAttributes[] = {"amdgpu-no-agpr", "amdgpu-agpr-alloc"};

/// The attributes by which a user bounds a kernel's registers.
constexpr llvm::StringLiteral registerLimitAttributes[] = {"amdgpu-num-vgpr", "amdgpu-num-sgpr"};
/// "LEAST" or "LEAST,MOST": the occupancy that a function's registers must allow.
constexpr llvm::StringLiteral wavesAttribute = "amdgpu-waves-per-eu";

} // namespace offlink::amdgpu
