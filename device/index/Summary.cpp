#include "device/index/Summary.h"

#include "common/Errors.h"
#include "common/abi/Amdgpu.h"
#include "common/format/ImageDescription.h"
#include "common/ir/OpenMPKernel.h"
#include "device/index/Functions.h"
#include "device/index/Inlining.h"
#include "device/index/Linkage.h"
#include "device/index/Namesakes.h"
#include "device/index/Unsliceable.h"
#include "device/index/Uses.h"
#include "device/prepare/Prepare.h"
#include "device/support/Digest.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Object/ModuleSymbolTable.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::device {
namespace {

Binding bindingOf(const GlobalValue &global) {
  if (global.isDeclaration())
    return global.hasExternalWeakLinkage() ? Binding::WeakUndefined : Binding::Undefined;
  if (global.hasLocalLinkage())
    return Binding::Local;
  if (global.hasAvailableExternallyLinkage())
    return Binding::Fallback;
  if (global.hasCommonLinkage())
    return Binding::Common;
  return global.isWeakForLinker() ? Binding::Weak : Binding::Strong;
}

bool isCIdentifier(StringRef name) {
  return !name.empty() && all_of(name, [](char c) { return isAlnum(c) || c == '_'; });
}

void describeKernel(const Function &kernel, Symbol &symbol) {
  symbol.kind = Kind::Kernel;
  symbol.exported |= !kernel.isDeclaration() && !kernel.hasLocalLinkage();
  symbol.isTargetRegion = kernel.hasFnAttribute(openmp::kernelAttribute);
  symbol.executionMode = settingOf(kernel, KernelSetting::ExecutionMode);
  StringRef range = kernel.getFnAttribute(amdgpu::workGroupSizeAttribute).getValueAsString();
  if (!to_integer(range.split(',').second.trim(), symbol.workGroupSize))
    symbol.workGroupSize = 0;
  range = kernel.getFnAttribute(amdgpu::wavesAttribute).getValueAsString();
  if (!to_integer(range.split(',').first.trim(), symbol.leastWaves))
    symbol.leastWaves = 0;
}

void describeVariable(const GlobalVariable &variable, bool onGpu, Symbol &symbol) {
  const DataLayout &layout = variable.getParent()->getDataLayout();
  symbol.kind =
      onGpu && variable.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS ? Kind::Lds : Kind::Variable;
  if (variable.getValueType()->isSized()) {
    symbol.weight = layout.getTypeAllocSize(variable.getValueType());
    symbol.alignment =
        layout.getValueOrABITypeAlignment(variable.getAlign(), variable.getValueType()).value();
  }
  symbol.readOnly = variable.isConstant();
  symbol.addressSpace = variable.getAddressSpace();
  // The host may overwrite a weak constant that it can see, as it does any exported variable.
  symbol.constant = variable.isConstant() && variable.hasInitializer() &&
                    !variable.isExternallyInitialized() &&
                    !(symbol.exported && variable.isInterposable());
  if (symbol.constant)
    if (const auto *number = dyn_cast<ConstantInt>(variable.getInitializer());
        number && number->getType()->isIntegerTy(32))
      symbol.integer = {number->getZExtValue()};
  if (symbol.constant && variable.hasLocalLinkage())
    if (const auto *data = dyn_cast<ConstantDataSequential>(variable.getInitializer()))
      symbol.valueDigest = digestOf(data->getRawDataValues()).substr(0, 16);
}

/// NVPTX kernels are marked by annotations on 19, and by their calling convention later.
SmallPtrSet<const Function *, 8> findKernels(const Module &module) {
  SmallPtrSet<const Function *, 8> kernels;
  for (const Function &function : module)
    if (is_contained({CallingConv::AMDGPU_KERNEL, CallingConv::PTX_Kernel},
                     function.getCallingConv()))
      kernels.insert(&function);
  if (const NamedMDNode *annotations = module.getNamedMetadata("nvvm.annotations"))
    for (const MDNode *entry : annotations->operands())
      if (entry->getNumOperands() > 1 && entry->getOperand(1).equalsStr("kernel"))
        kernels.insert(mdconst::dyn_extract_or_null<Function>(entry->getOperand(0)));
  return kernels;
}

void addStructors(const Module &module, const SymbolNumbers &numbers, Summary &summary) {
  for (bool isDestructor : {false, true}) {
    const GlobalVariable *list =
        module.getNamedGlobal(isDestructor ? "llvm.global_dtors" : "llvm.global_ctors");
    if (!list || !list->hasInitializer())
      continue;
    for (const Value *item : list->getInitializer()->operands()) {
      auto find = [&](unsigned field) {
        return numbers.find(dyn_cast<GlobalValue>(
            cast<Constant>(item)->getAggregateElement(field)->stripPointerCasts()));
      };
      auto function = find(1), owner = find(2);
      if (function == numbers.end())
        continue;
      uint32_t priority =
          cast<Constant>(item)->getAggregateElement(0U)->getUniqueInteger().getZExtValue();
      summary.structors.push_back({isDestructor, priority, function->second,
                                   (owner == numbers.end() ? function : owner)->second});
    }
  }
}

/// Assembly is opaque to LLVM, so what it defines and needs is listed as the back end will see it.
void addAssemblySymbols(const Module &module, Summary &summary) {
  ModuleSymbolTable::CollectAsmSymbols(module, [&](StringRef name, uint32_t flags) {
    if (flags & object::BasicSymbolRef::SF_Undefined)
      summary.symbols.push_back({.name = name.str(), .retained = true});
  });
}

bool needsRealLines(const Module &module) {
  return module.getModuleFlag("DWARF64") ||
         any_of(module.debug_compile_units(), [](const DICompileUnit *unit) {
           return unit->getNameTableKind() != DICompileUnit::DebugNameTableKind::None ||
                  !unit->getSplitDebugFilename().empty();
         });
}

Summary summarizeModule(Module &module, const TargetId &target) {
  bool onGpu = target.triple.isAMDGPU() || target.triple.isNVPTX();
  bool isOpenMP = module.getModuleFlag(openmp::deviceModuleFlag);
  FunctionDescriber functions(target);
  std::vector<GlobalValue *> globals = indexedGlobals(module);
  SymbolNumbers numbers;
  for (auto [number, global] : enumerate(globals))
    numbers[global] = number;
  SmallVector<GlobalValue *> used;
  collectUsedGlobalVariables(module, used, /*CompilerUsed=*/false);
  collectUsedGlobalVariables(module, used, /*CompilerUsed=*/true);
  SmallPtrSet<const GlobalValue *, 8> isUsed(used.begin(), used.end());
  SmallPtrSet<const Function *, 8> kernels = findKernels(module);
  DenseSet<const Function *> eagerlyInlined = findEagerlyInlined(module);

  Summary summary{.sourceName = module.getSourceFileName(),
                  .wholeImageReason = findWholeImageReason(module, used)};
  for (const GlobalValue *global : globals) {
    Symbol &symbol = summary.symbols.emplace_back();
    symbol.name = global->getName();
    symbol.binding = bindingOf(*global);
    symbol.visibility = global->getVisibility();
    symbol.comdat = global->hasComdat() ? global->getComdat()->getName() : "";
    symbol.exported = isExported(*global);
    symbol.retained = isUsed.contains(global) || isCIdentifier(global->getSection());
    if (const auto *function = dyn_cast<Function>(global)) {
      functions.describe(*function, symbol);
      symbol.inlineCost = estimateInlineCost(*function);
      symbol.isEagerlyInlined = eagerlyInlined.contains(function);
      if (kernels.contains(function))
        describeKernel(*function, symbol);
    } else if (const auto *variable = dyn_cast<GlobalVariable>(global)) {
      describeVariable(*variable, onGpu, symbol);
    } else {
      symbol.kind = Kind::Alias;
      symbol.hasOffset = hasOffset(*cast<GlobalAlias>(global));
    }
    symbol.hasMismatchedCall = isCalledWithAnotherType(*global);
    if (isOpenMP && (symbol.isTargetRegion || global->hasLocalLinkage()))
      symbol.contentsHash = hashContents(*global);
    recordUses(*global, numbers, symbol);
  }
  summary.describesTypes = any_of(module.debug_compile_units(), [](const DICompileUnit *unit) {
    return unit->getEmissionKind() == DICompileUnit::FullDebug;
  });
  summary.needsRealLines = needsRealLines(module);
  addStructors(module, numbers, summary);
  addAssemblySymbols(module, summary);

  if (const NamedMDNode *formats = module.getNamedMetadata(amdgpu::printfFormatList))
    for (const MDNode *format : formats->operands())
      if (format->getNumOperands())
        summary.printfFormats.emplace_back(cast<MDString>(format->getOperand(0))->getString());
  if (const auto *version = mdconst::extract_or_null<ConstantInt>(
          module.getModuleFlag(amdgpu::codeObjectVersionFlag)))
    summary.codeObjectVersion = version->getZExtValue();
  return summary;
}

Expected<Summary> summarizeBitcode(MemoryBufferRef input, const TargetId &target,
                                   const workarounds::Selection &selection) {
  LLVMContext context;
  context.setDiscardValueNames(true);
  context.setDiagnosticHandlerCallBack([](auto, void *) {});
  Expected<std::unique_ptr<Module>> module = parseBitcodeFile(input, context);
  if (!module)
    return module.takeError();
  std::string complaint;
  raw_string_ostream out(complaint);
  if (verifyModule(**module, &out))
    return failure(StringRef(complaint).split('\n').first);
  Triple triple((*module)->getTargetTriple());
  if (triple.getArch() != target.triple.getArch())
    return failure("it is for '" + triple.str() + "', not for '" + target.triple.str() + "'");
  if (!(*module)->ifunc_empty())
    return failure("ifuncs are not supported in device code");
  if (Error error = prepareModule(**module, selection))
    return error;
  return summarizeModule(**module, target);
}

uint8_t waveSizeOfKernels(StringRef object) {
  // What is wrong with a damaged object is said when it is linked.
  std::optional<ImageDescription> description = expectedToOptional(describeElf(object));
  if (!description)
    return 0;
  SmallVector<uint32_t> sizes;
  for (const KernelDescription &kernel : description->kernels)
    if (kernel.resources)
      sizes.push_back(kernel.resources->wavefrontSize);
  return !sizes.empty() && all_equal(sizes) ? sizes.front() : 0;
}

Expected<Summary> summarizeNative(MemoryBufferRef input) {
  Summary summary{.native = true};
  // PTX and fat binaries have no symbol table that LLVM reads.
  if (!input.getBuffer().starts_with(ELF::ElfMagic))
    return summary;
  // An archive's members are not aligned as the reader needs.
  std::string aligned = input.getBuffer().str();
  auto file = object::ObjectFile::createELFObjectFile(MemoryBufferRef(aligned, ""));
  if (!file)
    return file.takeError();
  summary.nativeWaveSize = waveSizeOfKernels(aligned);
  if ((*file)->makeTriple().isAMDGCN())
    summary.codeObjectVersion =
        400 + 100 * (aligned[ELF::EI_ABIVERSION] - ELF::ELFABIVERSION_AMDGPU_HSA_V4);
  for (object::ELFSymbolRef symbol : cast<object::ELFObjectFileBase>(**file).symbols()) {
    Expected<StringRef> name = symbol.getName();
    if (!name)
      return name.takeError();
    Expected<uint32_t> flags = symbol.getFlags();
    if (!flags)
      return flags.takeError();
    if (!(*flags & object::SymbolRef::SF_Global))
      continue;
    Expected<object::section_iterator> section = symbol.getSection();
    if (!section)
      return section.takeError();
    bool inComdat = *section != (*file)->section_end() &&
                    (object::ELFSectionRef(**section).getFlags() & ELF::SHF_GROUP);
    bool weak = inComdat || (*flags & object::SymbolRef::SF_Weak);
    Binding binding = weak ? Binding::Weak : Binding::Strong;
    if (*flags & object::SymbolRef::SF_Undefined)
      binding = weak ? Binding::WeakUndefined : Binding::Undefined;
    else if (*flags & object::SymbolRef::SF_Common)
      binding = Binding::Common;
    summary.symbols.push_back(
        {.name = name->str(),
         .kind = symbol.getELFType() == ELF::STT_FUNC ? Kind::Function : Kind::Variable,
         .binding = binding,
         .retained = true});
  }
  return summary;
}

} // namespace

Expected<Summary> summarize(MemoryBufferRef input, const TargetId &target,
                            const workarounds::Selection &selection) {
  StringRef bytes = input.getBuffer();
  if (identify_magic(bytes) == file_magic::bitcode)
    return summarizeBitcode(input, target, selection);
  if (!bytes.starts_with(ELF::ElfMagic) && !target.triple.isNVPTX())
    return failure("it is neither bitcode nor an ELF object");
  return summarizeNative(input);
}

std::vector<GlobalValue *> indexedGlobals(Module &module) {
  std::vector<GlobalValue *> globals;
  for (GlobalValue &global : module.global_values())
    if (!global.getName().starts_with("llvm."))
      globals.push_back(&global);
  return globals;
}

} // namespace offlink::device
