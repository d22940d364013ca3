#include "device/index/Functions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/TargetParser.h"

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

/// Whether code generation may fail unless a value that is not yet constant becomes so.
bool needsConstantOperand(const Instruction &instruction) {
  if (const auto *allocation = dyn_cast<AllocaInst>(&instruction))
    return !allocation->isStaticAlloca();
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || !call->isInlineAsm() ||
      all_of(call->args(), [](const Value *argument) { return isa<Constant>(argument); }))
    return false;
  // Any constraint but a register, memory or a tied operand asks for an immediate.
  return any_of(
      cast<InlineAsm>(call->getCalledOperand())->ParseConstraints(), [](const auto &operand) {
        return operand.Type == InlineAsm::isInput && any_of(operand.Codes, [](StringRef code) {
                 return code.find_first_of("vsarm{0123456789") != 0;
               });
      });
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

FunctionDescriber::FunctionDescriber(const TargetId &target) {
  if (target.triple.isAMDGCN() && AMDGPU::parseArchAMDGCN(target.processor) != AMDGPU::GK_NONE)
    AMDGPU::fillAMDGPUFeatureMap(target.processor, target.triple, processorFeatures);
}

/// The back end deletes a function that asks for instructions which the processor lacks.
bool FunctionDescriber::asksForMissingFeature(StringRef features) const {
  return !processorFeatures.empty() && any_of(split(features, ','), [&](StringRef feature) {
    return feature.consume_front("+") && !processorFeatures.contains(feature) &&
           !isTargetIdFeature(feature) && !feature.starts_with("wavefrontsize") &&
           feature != "cumode";
  });
}

void FunctionDescriber::describe(const Function &function, Symbol &symbol) const {
  StringRef features = function.getFnAttribute("target-features").getValueAsString();
  symbol.waveSize = features.contains("+wavefrontsize32")   ? 32
                    : features.contains("+wavefrontsize64") ? 64
                                                            : 0;
  symbol.signature = hashSignature(function);
  symbol.noInline = function.hasFnAttribute(Attribute::NoInline);
  symbol.needsCallers = function.isVarArg() || function.hasFnAttribute(Attribute::AlwaysInline);
  symbol.needsKernel = !function.isDeclaration() && asksForMissingFeature(features);
  for (const Instruction &instruction : instructions(function)) {
    symbol.weight += !instruction.isDebugOrPseudoInst();
    symbol.needsKernel |= needsConstantOperand(instruction);
  }
}

} // namespace offlink::device
