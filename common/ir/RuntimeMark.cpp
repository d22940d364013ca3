#include "common/ir/RuntimeMark.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace offlink {
namespace {

constexpr StringLiteral runtimeMark = "offlink-openmp-runtime";

} // namespace

void markAsRuntime(Module &runtime) {
  for (Function &function : runtime)
    if (!function.isDeclaration())
      function.addFnAttr(runtimeMark);
  for (GlobalVariable &variable : runtime.globals())
    variable.addAttribute(runtimeMark);
}

bool isMarkedAsRuntime(const Function &function) { return function.hasFnAttribute(runtimeMark); }

bool isMarkedAsRuntime(const GlobalVariable &variable) {
  return variable.hasAttribute(runtimeMark);
}

bool isUsersFunction(const Function &function) {
  return !isMarkedAsRuntime(function) && !openmp::EntryPoint::find(function.getName());
}

SmallVector<CallInst *> findRuntimeCalls(Function &function,
                                         std::optional<openmp::EntryPoint::Property> property) {
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !isMarkedAsRuntime(*callee))
      continue;
    const auto *entry = openmp::EntryPoint::find(callee->getName());
    if (!property || (entry && entry->is(*property)))
      calls.push_back(call);
  }
  return calls;
}

bool usesOpenMPRuntime(const Module &slice) {
  return any_of(slice, [](const Function &function) {
    return isMarkedAsRuntime(function) || function.hasFnAttribute(openmp::kernelAttribute) ||
           function.getName().starts_with(openmp::entryPointPrefix);
  });
}

} // namespace offlink
