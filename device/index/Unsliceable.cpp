#include "device/index/Unsliceable.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"

using namespace llvm;

namespace offlink::device {
namespace {

bool namesSymbol(StringRef assembly, ArrayRef<GlobalValue *> used) {
  return assembly.contains("@rel32") || assembly.contains("@gotpcrel") ||
         assembly.contains("@abs32") || any_of(used, [&](const GlobalValue *global) {
           return global->hasName() && assembly.contains(global->getName());
         });
}

/// Whether another statement, perhaps another kernel's, may depend on this line.
bool changesAssemblerState(StringRef line) {
  constexpr StringLiteral harmless[] = {".align", ".p2align", ".byte", ".short", ".word", ".long",
                                        ".int",   ".quad",    ".fill", ".rept",  ".endr"};
  auto [first, rest] = getToken(line.split(';').first.split("//").first);
  if (first.ends_with(":"))
    return changesAssemblerState(rest);
  bool assigns = rest.ltrim().starts_with("=") || first.contains('=');
  return assigns || (first.starts_with(".") && !is_contained(harmless, first));
}

} // namespace

bool hasOffset(const GlobalAlias &alias) {
  return !isa<GlobalValue>(alias.getAliasee()->stripPointerCasts());
}

bool isOnlyWayIn(const GlobalAlias &alias) {
  const auto *variable = dyn_cast_or_null<GlobalVariable>(alias.getAliaseeObject());
  if (!variable || variable->isConstant() || !hasOffset(alias))
    return false;
  variable->removeDeadConstantUsers();
  return variable->hasOneUse() && alias.getAliasee()->hasOneUse();
}

std::string findWholeImageReason(const Module &module, ArrayRef<GlobalValue *> used) {
  if (!module.getModuleInlineAsm().empty())
    return "module-level assembly";
  // A slice would take such an alias and its variable for two objects.
  if (any_of(module.aliases(), [](const GlobalAlias &alias) {
        return hasOffset(alias) &&
               !(isOnlyWayIn(alias) && alias.getAliaseeObject()->hasPrivateLinkage());
      }))
    return "an alias of a part of a variable";
  bool isAmdgpu = Triple(module.getTargetTriple()).isAMDGPU();
  for (const Function &function : module) {
    if (function.hasFnAttribute(Attribute::SanitizeAddress))
      return "AddressSanitizer";
    if (!function.use_empty() &&
        is_contained({Intrinsic::type_test, Intrinsic::public_type_test,
                      Intrinsic::type_checked_load, Intrinsic::type_checked_load_relative},
                     function.getIntrinsicID()))
      return "whole-program vtables";
    if (any_of(function, std::mem_fn(&BasicBlock::hasAddressTaken)))
      return "the address of a label";
    for (const Instruction &instruction : instructions(function)) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      if (!call || !call->isInlineAsm())
        continue;
      StringRef text = cast<InlineAsm>(call->getCalledOperand())->getAsmString();
      if (namesSymbol(text, used))
        return "assembly that names a symbol";
      // PTX keeps its declarations in braces, and has neither macros nor assignments.
      if (isAmdgpu && any_of(split(text, '\n'), changesAssemblerState))
        return "assembly that defines a macro or a symbol";
    }
  }
  return "";
}

} // namespace offlink::device
