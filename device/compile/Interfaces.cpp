#include "device/compile/Interfaces.h"

#include "common/abi/Amdgpu.h"
#include "common/abi/OpenMP.h"

#include "llvm/IR/Assumptions.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace offlink::device {
namespace {

std::string signatureOf(const Function &function) {
  std::string text;
  raw_string_ostream out(text);
  for (const Type *type : function.getFunctionType()->subtypes())
    out << type->getTypeID() << ':' << type->getScalarSizeInBits() << ' ';
  return text;
}

bool concernsCallers(Attribute attribute) {
  if (attribute.isStringAttribute()) {
    StringRef key = attribute.getKindAsString();
    return key.starts_with(amdgpu::unusedInputPrefix) || key == "amdgpu-agpr-alloc";
  }
  return is_contained({Attribute::Memory, Attribute::MustProgress, Attribute::NoFree,
                       Attribute::NoRecurse, Attribute::NoReturn, Attribute::NoSync,
                       Attribute::NoUnwind, Attribute::WillReturn, Attribute::Convergent},
                      attribute.getKindAsEnum());
}

} // namespace

Interface describeInterface(const Function &definition, bool callsEscaped) {
  Interface interface{.name = definition.getName().str(), .signature = signatureOf(definition)};
  AttributeList attributes = definition.getAttributes();
  for (unsigned position : attributes.indexes())
    for (Attribute attribute : attributes.getAttributes(position)) {
      bool isPlain = attribute.isEnumAttribute() || attribute.isIntAttribute();
      if (position == AttributeList::FunctionIndex ? !concernsCallers(attribute) : !isPlain)
        continue;
      if (isPlain)
        interface.attributes.push_back(
            {position, attribute.getKindAsEnum(),
             attribute.isIntAttribute() ? attribute.getValueAsInt() : 0});
      else
        interface.attributes.push_back({position, Attribute::None, 0,
                                        attribute.getKindAsString().str(),
                                        attribute.getValueAsString().str()});
    }
  if (!callsEscaped)
    interface.attributes.push_back({AttributeList::FunctionIndex, Attribute::NoCallback});
  return interface;
}

void applyInterface(const Interface &interface, Function &declaration) {
  LLVMContext &context = declaration.getContext();
  bool sameSignature = signatureOf(declaration) == interface.signature;
  declaration.removeFnAttr(Attribute::Convergent);
  for (const AttributeFact &fact : interface.attributes) {
    if (fact.position != AttributeList::FunctionIndex && !sameSignature)
      continue;
    auto kind = static_cast<Attribute::AttrKind>(fact.kind);
    // These exclude each other, and the definition may have a stronger one than the declaration.
    constexpr std::array accesses = {Attribute::ReadNone, Attribute::ReadOnly,
                                     Attribute::WriteOnly};
    if (is_contained(accesses, kind))
      for (Attribute::AttrKind access : accesses)
        declaration.removeAttributeAtIndex(fact.position, access);
    // These say how a value is passed, and must stay as the call has them.
    if (is_contained({Attribute::ZExt, Attribute::SExt, Attribute::InReg}, kind))
      continue;
    declaration.addAttributeAtIndex(
        fact.position, kind == Attribute::None ? Attribute::get(context, fact.key, fact.text)
                                               : Attribute::get(context, kind, fact.number));
  }
  // Code that reaches the OpenMP runtime is never shared.
  if (declaration.getParent()->getModuleFlag(openmp::moduleFlag))
    addAssumptions(declaration, {"omp_no_openmp", "omp_no_parallelism"});
}

} // namespace offlink::device
