// What a symbol's linkage means in a device image, whether it is sliced or whole.
#pragma once

#include "llvm/IR/Function.h"

namespace offlink::device {

/// Whether the host or the loader may look the definition up.
inline bool isExported(const llvm::GlobalValue &global) {
  return !global.isDeclarationForLinker() && !global.hasLocalLinkage() &&
         !global.hasHiddenVisibility() && !global.canBeOmittedFromSymbolTable();
}

/// The device link is final, so a weak function that prevailed may be inlined. A variable stays
/// weak, which keeps a value that the host may overwrite from being folded.
inline llvm::GlobalValue::LinkageTypes finalLinkageOfWeak(const llvm::GlobalValue &global) {
  const auto *function = llvm::dyn_cast<llvm::Function>(&global);
  if (function && function->getCallingConv() != llvm::CallingConv::AMDGPU_KERNEL)
    return llvm::GlobalValue::ExternalLinkage;
  return llvm::GlobalValue::getWeakLinkage(!global.isInterposable());
}

} // namespace offlink::device
