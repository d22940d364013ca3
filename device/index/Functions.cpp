#include "device/index/Functions.h"

#include "common/LlvmRelease.h"
#include "common/abi/Amdgpu.h"
#include "common/abi/Hip.h"
#include "common/abi/OpenMP.h"
#include "common/abi/WaveSize.h"
#include "common/ir/Calls.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// Names of structures differ between files, so only their members count.
void printLayout(const Type &type, raw_ostream &out) {
  if (!isa<StructType, ArrayType, FunctionType>(type))
    return type.print(out);
  out << '(' << (isa<ArrayType>(type) ? type.getArrayNumElements() : 0);
  for (const Type *part : type.subtypes())
    printLayout(*part, out << ',');
  out << ')';
}

uint64_t hashSignature(const Function &function) {
  std::string text;
  raw_string_ostream out(text);
  printLayout(*function.getFunctionType(), out << function.getCallingConv());
  AttributeList attributes = function.getAttributes();
  for (unsigned position : attributes.indexes())
    for (Attribute attribute : attributes.getAttributes(position))
      if (isPassingAttribute(attribute))
        out << ' ' << position << ':' << attribute.getKindAsEnum();
  return xxh3_64bits(text);
}

/// Whether the assembly may be legal only once an operand is known to be constant, or the same in
/// all lanes.
bool needsKnownOperand(const CallBase &call) {
  unsigned argument = 0;
  for (const auto &operand : cast<InlineAsm>(call.getCalledOperand())->ParseConstraints()) {
    if (!operand.hasArg())
      continue;
    const Value *value = call.getArgOperand(argument++);
    // Vector registers, memory, named registers and tied operands take any value.
    auto takesAnything = [](StringRef code) { return code.find_first_of("varm{0123456789") == 0; };
    bool isUniform = isa<IntrinsicInst>(value) && is_contained(operand.Codes, "s");
    if (!isa<Constant>(value) && !isUniform && none_of(operand.Codes, takesAnything))
      return true;
  }
  return false;
}

/// Whether the instruction may fail, or mean something else, unless it is inlined into a kernel.
bool needsKernel(const Instruction &instruction) {
  if (const auto *allocation = dyn_cast<AllocaInst>(&instruction)) {
    std::optional<TypeSize> bytes =
        allocation->getAllocationSize(instruction.getModule()->getDataLayout());
    return !allocation->isStaticAlloca() || !bytes || *bytes > hip::mostDynamicStackBytes;
  }
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (call && call->isInlineAsm())
    return needsKnownOperand(*call);
  return call &&
         is_contained({Intrinsic::amdgcn_groupstaticsize, Intrinsic::amdgcn_kernarg_segment_ptr},
                      call->getIntrinsicID());
}

} // namespace

bool isCalledWithAnotherType(const GlobalValue &callee) {
  const GlobalObject *body = callee.getAliaseeObject();
  return any_of(callee.users(), [&](const User *user) {
    const auto *call = dyn_cast<CallBase>(user);
    return call && call->getCalledOperand() == &callee &&
           (!body || call->getFunctionType() != body->getValueType());
  });
}

unsigned statedWaveSize(const Function &function) {
  if (unsigned size = waveSizeIn(function.getFnAttribute("target-features").getValueAsString()))
    return size;
  // Code for a particular processor may rely on its default.
  return hasTwoWaveSizes(function.getFnAttribute("target-cpu").getValueAsString()) ? 32 : 0;
}

FunctionDescriber::FunctionDescriber(const TargetId &target) {
  if (target.triple.isAMDGCN() && AMDGPU::parseArchAMDGCN(target.processor) != AMDGPU::GK_NONE)
    AMDGPU::fillAMDGPUFeatureMap(target.processor, target.triple, processorFeatures);
}

/// The back end deletes a function that asks for instructions which the processor lacks.
bool FunctionDescriber::asksForMissingFeature(StringRef features) const {
  return !processorFeatures.empty() && any_of(split(features, ','), [&](StringRef feature) {
    return feature.consume_front("+") && !processorFeatures.contains(feature) &&
           !isTargetIdFeature(feature) && !feature.starts_with(waveSizeFeature) &&
           feature != "cumode";
  });
}

void FunctionDescriber::describe(const Function &function, Symbol &symbol) const {
  StringRef features = function.getFnAttribute("target-features").getValueAsString();
  symbol.waveSize = statedWaveSize(function);
  symbol.signature = hashSignature(function);
  symbol.noInline = function.hasFnAttribute(Attribute::NoInline);
  symbol.isOptimizedForSize = function.hasOptSize();
  symbol.neverReturns = function.doesNotReturn();
  symbol.hasFixedSignature = function.isVarArg() || any_of(function, [](const BasicBlock &block) {
                               return block.getTerminatingMustTailCall() != nullptr;
                             });
  symbol.needsCallers =
      function.isVarArg() || function.hasFnAttribute(Attribute::AlwaysInline) ||
      any_of(function.users(), [](const User *user) {
        return isa<CallBase>(user) && cast<CallBase>(user)->hasFnAttr(Attribute::AlwaysInline);
      });
  symbol.limitsRegisters = any_of(amdgpu::registerLimitAttributes,
                                  [&](StringRef name) { return function.hasFnAttribute(name); });
  symbol.needsKernel = !function.isDeclaration() && asksForMissingFeature(features);
  for (const Instruction &instruction : instructions(function)) {
    symbol.weight += !instruction.isDebugOrPseudoInst();
    symbol.needsKernel |= needsKernel(instruction);
    if (const auto *call = dyn_cast<CallBase>(&instruction))
      symbol.globalizedVariables += isCallOf(*call, openmp::allocateShared);
    symbol.hasVariableArray |=
        isa<AllocaInst>(instruction) && !isa<Constant>(instruction.getOperand(0));
  }
}

} // namespace offlink::device
