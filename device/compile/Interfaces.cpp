#include "device/compile/Interfaces.h"

#include "common/abi/Amdgpu.h"
#include "common/abi/OpenMP.h"
#include "device/compile/QueryArguments.h"

#include "llvm/IR/Assumptions.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace offlink::device {
namespace {

bool concernsCallers(Attribute attribute) {
  if (attribute.isStringAttribute()) {
    StringRef key = attribute.getKindAsString();
    return key == queriesAttribute || key.starts_with(amdgpu::unusedInputPrefix) ||
           is_contained(amdgpu::agprAttributes, key);
  }
  return is_contained({Attribute::Memory, Attribute::MustProgress, Attribute::NoFree,
                       Attribute::NoRecurse, Attribute::NoReturn, Attribute::NoSync,
                       Attribute::NoUnwind, Attribute::WillReturn, Attribute::Convergent},
                      attribute.getKindAsEnum());
}

} // namespace

Interface describeInterface(const Function &definition, bool callsEscaped) {
  Interface interface{.name = definition.getName().str()};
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
  declaration.removeFnAttr(Attribute::Convergent);
  for (const AttributeFact &fact : interface.attributes) {
    auto kind = static_cast<Attribute::AttrKind>(fact.kind);
    declaration.addAttributeAtIndex(
        fact.position, kind == Attribute::None ? Attribute::get(context, fact.key, fact.text)
                                               : Attribute::get(context, kind, fact.number));
  }
  // Code that reaches the OpenMP runtime is never shared.
  if (declaration.getParent()->getModuleFlag(openmp::moduleFlag))
    addAssumptions(declaration, {openmp::noOpenMP, openmp::noParallelism});
}

} // namespace offlink::device
