#include "host/package/Bitcode.h"

#include "common/LlvmRelease.h"
#include "common/abi/TargetId.h"
#include "host/Symbols.h"
#include "host/package/Carriers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace offlink::host {
namespace {

bool isKernel(const Function &function) {
  CallingConv::ID convention = function.getCallingConv();
  return convention == CallingConv::AMDGPU_KERNEL || convention == CallingConv::PTX_Kernel ||
         function.hasFnAttribute("kernel");
}

std::string archOf(const Function &function, StringRef triple) {
  TargetId target(triple, function.getFnAttribute("target-cpu").getValueAsString());
  if (!target.isGpu() || target.processor.empty())
    return "";
  for (StringRef feature :
       split(function.getFnAttribute("target-features").getValueAsString(), ','))
    if (feature.substr(1) == "xnack" || feature.substr(1) == "sramecc")
      target.features[feature.substr(1).str()] = feature.front() == '+';
  return target.arch();
}

/// Empty unless `variable` holds carriers.
StringRef carriersOf(const GlobalVariable &variable) {
  if (!variable.hasInitializer() || !isCarrierSection(variable.getSection()))
    return "";
  const auto *data = dyn_cast<ConstantDataSequential>(variable.getInitializer());
  return data ? data->getRawDataValues() : "";
}

/// The type of a variable includes its size, so it takes a new one.
void replaceContents(GlobalVariable &variable, StringRef contents) {
  Constant *data = ConstantDataArray::getString(variable.getContext(), contents, false);
  auto *replacement = new GlobalVariable(*variable.getParent(), data->getType(),
                                         variable.isConstant(), variable.getLinkage(), data);
  replacement->copyAttributesFrom(&variable);
  replacement->copyMetadata(&variable, 0);
  replacement->takeName(&variable);
  variable.replaceAllUsesWith(replacement);
  variable.eraseFromParent();
}

} // namespace

bool isGpuBitcode(StringRef bytes) {
  std::optional<std::string> triple = expectedToOptional(getBitcodeTargetTriple({bytes, ""}));
  return triple && TargetId(*triple, "").isGpu();
}

Expected<BitcodeDescription> describeBitcode(StringRef bytes) {
  BitcodeDescription found;
  if (Error error = visitModule(bytes, [&](Module &module) {
        found.triple = Triple(module.getTargetTriple()).str();
        for (const Function &function : module) {
          if (found.arch.empty())
            found.arch = archOf(function, found.triple);
          if (isKernel(function) && !function.isDeclaration())
            found.kernels.push_back(function.getName().str());
        }
        return Error::success();
      }))
    return error;
  return found;
}

Error forEachCarrierVariable(StringRef bytes,
                             function_ref<Error(StringRef section, StringRef contents)> visit) {
  return visitModule(bytes, [&](Module &module) -> Error {
    for (const GlobalVariable &variable : module.globals())
      if (StringRef contents = carriersOf(variable); !contents.empty())
        if (Error error = visit(variable.getSection(), contents))
          return error;
    return Error::success();
  });
}

Expected<std::string> replaceCarrierVariables(StringRef bytes, ArrayRef<std::string> contents) {
  // What this release writes, an older linker could not read.
  if (unsigned producer = bitcodeRelease(bytes); producer != release::major)
    return createStringError("host bitcode from LLVM " + Twine(producer) +
                             " can be rewritten only by an offlink built for that release");
  std::string result;
  if (Error error = visitModule(bytes, [&](Module &module) -> Error {
        if (!result.empty())
          return createStringError("cannot rewrite host bitcode built with -fsplit-lto-unit");
        if (Error error = module.materializeAll())
          return error;
        size_t next = 0;
        for (GlobalVariable *variable : to_vector(make_pointer_range(module.globals())))
          if (!carriersOf(*variable).empty())
            replaceContents(*variable, contents[next++]);
        raw_string_ostream stream(result);
        WriteBitcodeToFile(module, stream);
        return Error::success();
      }))
    return error;
  return result;
}

} // namespace offlink::host
