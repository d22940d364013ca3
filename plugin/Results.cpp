#include "plugin/Results.h"
#include "common/abi/CompileStep.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace offlink::plugin {
namespace {

/// Takes "file:line:column: " from the start of the text.
DiagnosticLocation consumeLocation(StringRef &text, const Function &function) {
  SmallVector<StringRef> parts;
  DISubprogram *subprogram = function.getSubprogram();
  unsigned line = 0, column = 0;
  if (!subprogram || !Regex("^(.*):([0-9]+):([0-9]+): ").match(text, &parts) ||
      !to_integer(parts[2], line) || !to_integer(parts[3], column))
    return {};
  text = text.drop_front(parts[0].size());
  LLVMContext &context = function.getContext();
  DIFile *file = DIFile::get(context, parts[1], subprogram->getUnit()->getDirectory());
  return DebugLoc(DILocation::get(context, line, column,
                                  DILexicalBlockFile::get(context, subprogram, file, 0)));
}

void removeEverything(Module &module) {
  StripDebugInfo(module);
  module.dropAllReferences();
  for (GlobalValue *global : to_vector(make_pointer_range(module.global_values()))) {
    global->replaceAllUsesWith(PoisonValue::get(global->getType()));
    global->eraseFromParent();
  }
  module.setModuleInlineAsm(std::string());
}

} // namespace

bool repeatWarnings(StringRef lines, const Module &module) {
  SmallVector<std::pair<const Function *, StringRef>> warnings;
  for (StringRef line : split(lines, '\n')) {
    if (line.empty())
      continue;
    auto [symbol, text] = line.split(compile_step::messageSeparator);
    if (!warnings.emplace_back(module.getFunction(symbol.split(".llvm.").first), text).first)
      return false;
  }
  for (auto [function, text] : warnings) {
    DiagnosticLocation location = consumeLocation(text, *function);
    module.getContext().diagnose(DiagnosticInfoOptimizationFailure(
                                     "transform-warning", "", location, &function->getEntryBlock())
                                 << text);
  }
  return true;
}

void replaceWithImage(Module &module, StringRef image) {
  removeEverything(module);
  LLVMContext &context = module.getContext();
  auto add = [&](Type *type, Constant *value, const Twine &name) {
    return new GlobalVariable(module, type, /*isConstant=*/true, GlobalValue::ExternalLinkage,
                              value, name, nullptr, GlobalValue::NotThreadLocal,
                              AMDGPUAS::GLOBAL_ADDRESS);
  };
  Constant *bytes = ConstantDataArray::getString(context, image, /*AddNull=*/false);
  GlobalVariable *holder = add(bytes->getType(), bytes, compile_step::imageName);
  holder->setSection(compile_step::imageSection);
  GlobalVariable *demand = add(Type::getInt8Ty(context), nullptr, compile_step::linkerDemand);
  appendToUsed(module, {holder, add(demand->getType(), demand, "__offlink_linker_demand")});
}

} // namespace offlink::plugin
