// The differences between LLVM releases that the device link meets.
#pragma once

#include "llvm/CodeGen/RegisterUsageInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/TargetParser/Triple.h"

namespace offlink::device {

#if LLVM_VERSION_MAJOR < 20

#define OFFLINK_PASS_GATE_CONST
using RegisterUsagePass = llvm::PhysicalRegisterUsageInfo;
inline llvm::PhysicalRegisterUsageInfo &registerMasksOf(RegisterUsagePass &pass) { return pass; }
/// A triple in the form that modules and the target registry take.
inline std::string asTriple(const std::string &triple) { return triple; }
/// What the AMDGPU back end adds to the LTO pipeline after LDS lowering, or on 19, ought to.
constexpr const char *afterLdsLowering = "amdgpu-attributor";
/// Whether kernels keep their unused work-item IDs, as this release's own LTO has them do.
constexpr bool keepsPackedIds = true;
/// 19's AMDGPU back end fails on one whose target is uniform but has been loaded into VGPRs.
constexpr bool hasIndirectTailCalls = false;
inline void finishRemarkRecords(llvm::LLVMContext &) {}

#else

#define OFFLINK_PASS_GATE_CONST const
using RegisterUsagePass = llvm::PhysicalRegisterUsageInfoWrapperLegacy;
inline llvm::PhysicalRegisterUsageInfo &registerMasksOf(RegisterUsagePass &pass) {
  return pass.getPRUI();
}
inline llvm::Triple asTriple(const std::string &triple) { return llvm::Triple(triple); }
constexpr const char *afterLdsLowering = "function(infer-address-spaces),amdgpu-attributor";
constexpr bool keepsPackedIds = false;
constexpr bool hasIndirectTailCalls = true;
inline void finishRemarkRecords(llvm::LLVMContext &context) {
  llvm::finalizeLLVMOptimizationRemarks(context);
}

#endif

} // namespace offlink::device
