#include "device/cut/DebugTypes.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// Whether its name means this type in the whole program. C++ says so by an identifier. In C, a
/// name from a header is taken to.
bool isKnownByName(const DICompositeType &type, const Source &source) {
  if (type.getName().empty() || type.isForwardDecl() ||
      !is_contained(
          {dwarf::DW_TAG_structure_type, dwarf::DW_TAG_class_type, dwarf::DW_TAG_union_type},
          type.getTag()))
    return false;
  for (const DIScope *scope = type.getScope(); scope; scope = scope->getScope())
    if (isa<DILocalScope>(scope) ||
        (!isa<DIFile, DICompileUnit>(scope) && scope->getName().empty()))
      return false;
  return !type.getIdentifier().empty() ||
         (!type.getScope() && none_of(source.units, [&](const DICompileUnit *unit) {
           return unit->getFilename().ends_with(type.getFilename());
         }));
}

Metadata *declarationOf(DIScope *scope, const Source &source, ValueToValueMapTy &map) {
  auto *type = dyn_cast_or_null<DICompositeType>(scope);
  if (!type || !isKnownByName(*type, source))
    return scope;
  if (std::optional<Metadata *> known = map.getMappedMD(type))
    return *known;
  TempDICompositeType copy(cast<DICompositeType>(
      type->cloneWithFlags(type->getFlags() | DINode::FlagFwdDecl).release()));
  copy->replaceTemplateParams(nullptr);
  copy->replaceVTableHolder(nullptr);
  for (auto [number, operand] : enumerate(copy->operands()))
    if (operand && operand == type->getRawElements())
      copy->replaceOperandWith(number, nullptr);
    else if (operand && operand == type->getRawScope())
      copy->replaceOperandWith(number, declarationOf(type->getScope(), source, map));
  MDNode *declaration = MDNode::replaceWithUniqued(std::move(copy));
  map.MD()[type].reset(declaration);
  return declaration;
}

} // namespace

std::vector<DICompositeType *> findSharedTypes(const Source &source, ArrayRef<uint32_t> symbols) {
  SetVector<Metadata *> reached;
  auto reach = [&](Metadata *node) {
    if (isa_and_nonnull<MDNode>(node) && !isa<DICompileUnit>(node))
      reached.insert(node);
  };
  for (uint32_t number : symbols) {
    auto *object =
        number < source.globals.size() ? dyn_cast<GlobalObject>(source.globals[number]) : nullptr;
    SmallVector<MDNode *> attached;
    if (object)
      object->getMetadata(LLVMContext::MD_dbg, attached);
    for_each(attached, reach);
    if (auto *function = dyn_cast_or_null<Function>(object))
      for (Instruction &instruction : instructions(*function)) {
        reach(instruction.getDebugLoc().getAsMDNode());
        for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
          reach(record.getVariable());
      }
  }
  std::vector<DICompositeType *> types;
  for (size_t next = 0; next < reached.size(); ++next) {
    if (auto *type = dyn_cast<DICompositeType>(reached[next]); type && isKnownByName(*type, source))
      types.push_back(type);
    for (Metadata *operand : cast<MDNode>(reached[next])->operands())
      reach(operand);
  }
  return types;
}

void declareTypes(Source &source) {
  ValueToValueMapTy map;
  for (DICompositeType *type :
       findSharedTypes(source, to_vector(seq<uint32_t>(source.globals.size()))))
    declarationOf(type, source, map);
  ValueMapper mapper(map, RF_ReuseAndMutateDistinctMDs | RF_IgnoreMissingLocals);
  for (Function &function : *source.module) {
    mapper.remapFunction(function);
    for (Instruction &instruction : instructions(function))
      mapper.remapDbgRecordRange(source.module.get(), instruction.getDbgRecordRange());
  }
  for (DIGlobalVariableExpression const *variable : make_first_range(source.unitOfVariable))
    mapper.mapMDNode(*variable);
}

} // namespace offlink::device
