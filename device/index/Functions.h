// Describes a function for the index: its size, and what it needs of its callers.
#pragma once

#include "device/index/Summary.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Function.h"

namespace offlink::device {

/// Whether the attribute says how a value is passed, so that caller and callee must agree on it.
inline bool isPassingAttribute(llvm::Attribute attribute) {
  using llvm::Attribute;
  return !attribute.isStringAttribute() &&
         llvm::is_contained({Attribute::ZExt, Attribute::SExt, Attribute::InReg, Attribute::ByVal,
                             Attribute::ByRef, Attribute::StructRet},
                            attribute.getKindAsEnum());
}

/// As through `int f();` in C. The optimiser mends such a call only if it sees the body.
bool isCalledWithAnotherType(const llvm::GlobalValue &callee);

/// 32 or 64, or 0 if the function suits both.
unsigned statedWaveSize(const llvm::Function &function);

class FunctionDescriber {
public:
  explicit FunctionDescriber(const TargetId &target);

  void describe(const llvm::Function &function, Symbol &symbol) const;

private:
  bool asksForMissingFeature(llvm::StringRef features) const;

  /// What an AMDGPU processor has. Empty for other targets.
  llvm::StringMap<bool> processorFeatures;
};

} // namespace offlink::device
