#include "device/cut/Piece.h"

#include "common/LlvmRelease.h"
#include "device/cut/DebugTypes.h"
#include "device/cut/HideLines.h"
#include "device/cut/LocationTexts.h"
#include "device/cut/Source.h"
#include "device/cut/UseOrder.h"
#include "device/index/Functions.h"
#include "device/index/Linkage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// Drops the ".7" that made a local name unique in its input.
StringRef withoutNumber(StringRef name) {
  // For ThinLTO, what has no name is called "anon.HASH.7", after all the names in its input.
  if (name.starts_with("anon."))
    return "anon";
  auto [stem, suffix] = name.rsplit('.');
  return !suffix.empty() && all_of(suffix, isDigit) ? stem : name;
}

/// What a function does is for its prevailing body, or that body's interface, to say. The
/// declaration keeps only how values are passed.
void forgetClaims(Function &declaration) {
  AttributeList claimed = declaration.getAttributes();
  declaration.setAttributes({});
  for (unsigned position : claimed.indexes())
    for (Attribute attribute : claimed.getAttributes(position))
      if (isPassingAttribute(attribute))
        declaration.addAttributeAtIndex(position, attribute);
  declaration.setConvergent();
}

/// Numbers the atoms of the line table in order of appearance. Clang and LLVM draw them from
/// counters that an edit to another function advances.
void renumberAtoms(Function &function) {
  // Each inlined call has atoms of its own.
  DenseMap<std::pair<const DILocation *, uint64_t>, uint64_t> numbers;
  auto renumber = [&](const DebugLoc &place) {
    return DebugLoc(release::renumberAtom(place.get(), [&](uint64_t atom) {
      return numbers.try_emplace({place.getInlinedAt(), atom}, numbers.size() + 1).first->second;
    }));
  };
  for (Instruction &instruction : instructions(function)) {
    instruction.setDebugLoc(renumber(instruction.getDebugLoc()));
    for (DbgRecord &record : instruction.getDbgRecordRange())
      record.setDebugLoc(renumber(record.getDebugLoc()));
  }
}

class Cutter final : ValueMaterializer {
public:
  Cutter(Source &source, const PieceRecipe &recipe)
      : source(source), recipe(inOrderOfUse(source, recipe)), piece("piece", source.context) {}

  Expected<CutPiece> run() {
    copyModuleProperties();
    for (const PieceSymbol &member : recipe.members)
      members.push_back(create(*source.globals[member.number], member.name));
    for (const PieceSymbol &reference : recipe.references)
      map[source.globals[reference.number]] = declare(reference);
    for (auto [member, copy] : zip(recipe.members, members))
      map.insert({source.globals[member.number], copy});
    for (auto [member, copy] : zip(recipe.members, members)) {
      define(*source.globals[member.number], *copy, member);
      setLinkage(*source.globals[member.number], *copy, member);
    }
    describeVariables();
    retainTypes();
    listDebugUnits();
    for (const KnownValues &known : recipe.facts.knownValues)
      assumeValues(*map[source.globals[known.number]], known);
    if (recipe.facts.spmdMode)
      assumeSpmdMode(piece, recipe.facts.spmdMode);
    if (!recipe.facts.knownValues.empty() || recipe.facts.spmdMode)
      if (Error error = removeDeadCode(piece))
        return error;

    if (recipe.dropsLocationTexts)
      dropLocationTexts(piece);

    SmallString<0> bytes;
    auto placeholders = withLinesHidden(piece, recipe.firstLine, recipe.renaming, [&] {
      BitcodeWriter writer(bytes);
      writer.writeModule(piece);
      writer.writeStrtab();
    });
    if (!placeholders)
      return placeholders.takeError();
    return CutPiece{std::string(bytes), std::move(*placeholders)};
  }

private:
  /// The recipe lists neither intrinsics nor the symbols that only metadata mentions.
  Value *materialize(Value *value) override {
    if (auto *function = dyn_cast<Function>(value); function && function->isIntrinsic())
      return create(*function, function->getName());
    return isa<GlobalValue>(value) ? PoisonValue::get(value->getType()) : nullptr;
  }

  void copyModuleProperties() {
    const Module &module = *source.module;
    piece.setDataLayout(module.getDataLayout());
    piece.setTargetTriple(module.getTargetTriple());
    // The others describe the host, name every kernel or are merged by the final link.
    for (StringRef name : {"llvm.module.flags", "llvm.ident", "opencl.ocl.version",
                           "opencl.spir.version", "nvvmir.version"})
      if (NamedMDNode *list = module.getNamedMetadata(name))
        for (MDNode *entry : list->operands())
          if (entry->getNumOperands() != 3 || !entry->getOperand(1).equalsStr("CG Profile"))
            piece.getOrInsertNamedMetadata(name)->addOperand(entry);
  }

  /// Makes a declaration like `original`. An alias that is referred to has been resolved, and so
  /// is declared like its aliasee.
  GlobalValue *create(const GlobalValue &original, StringRef name, bool isReference = false) {
    constexpr auto external = GlobalValue::ExternalLinkage;
    std::string newName = recipe.renaming.apply(name);
    if (isa<GlobalAlias>(original) && !isReference)
      return GlobalAlias::create(original.getValueType(), original.getAddressSpace(), external,
                                 newName, &piece);
    if (const auto *function = dyn_cast<Function>(original.getAliaseeObject())) {
      Function *copy = Function::Create(function->getFunctionType(), external,
                                        function->getAddressSpace(), newName, &piece);
      copy->setCallingConv(function->getCallingConv());
      copy->setAttributes(function->getAttributes());
      return copy;
    }
    const auto &variable = *cast<GlobalVariable>(original.getAliaseeObject());
    auto *copy = new GlobalVariable(piece, variable.getValueType(), variable.isConstant(), external,
                                    nullptr, newName, nullptr, variable.getThreadLocalMode(),
                                    original.getAddressSpace(), variable.isExternallyInitialized());
    if (&variable == &original)
      copy->setAlignment(variable.getAlign());
    return copy;
  }

  Constant *declare(const PieceSymbol &reference) {
    const GlobalValue &original = *source.globals[reference.number];
    // Nothing can define the function later, and a call of it would look like any indirect call.
    if (reference.weak && isa<Function>(original) && Triple(piece.getTargetTriple()).isAMDGPU())
      return Constant::getNullValue(original.getType());
    if (GlobalValue *known = piece.getNamedValue(recipe.renaming.apply(reference.name)))
      return ConstantExpr::getPointerBitCastOrAddrSpaceCast(known, original.getType());
    GlobalValue *declaration =
        reference.isDefined && isa<GlobalVariable>(original.getAliaseeObject())
            ? declareVariable(original, reference)
            : create(original, reference.name, /*isReference=*/true);
    if (reference.weak)
      declaration->setLinkage(GlobalValue::ExternalWeakLinkage);
    declaration->setVisibility(static_cast<GlobalValue::VisibilityTypes>(reference.visibility));
    if (auto *function = dyn_cast<Function>(declaration); function && reference.isDefined)
      forgetClaims(*function);
    return ConstantExpr::getPointerBitCastOrAddrSpaceCast(declaration, original.getType());
  }

  GlobalValue *declareVariable(const GlobalValue &original, const PieceSymbol &reference) {
    const VariableFacts &facts = reference.variable;
    Type *type = original.getValueType();
    if (!type->isSized() || piece.getDataLayout().getTypeAllocSize(type) != facts.bytes)
      type = ArrayType::get(Type::getInt8Ty(source.context), facts.bytes);
    auto *variable = new GlobalVariable(piece, type, facts.readOnly, GlobalValue::ExternalLinkage,
                                        nullptr, recipe.renaming.apply(reference.name), nullptr,
                                        original.getThreadLocalMode(), facts.addressSpace);
    variable->setAlignment(Align(facts.alignment));
    return variable;
  }

  void define(const GlobalValue &original, GlobalValue &copy, const PieceSymbol &member) {
    if (auto *function = dyn_cast<Function>(&copy)) {
      defineFunction(cast<Function>(original), *function);
    } else if (auto *variable = dyn_cast<GlobalVariable>(&copy)) {
      defineVariable(cast<GlobalVariable>(original), *variable, member);
    } else {
      // The alias means this input's body, even if its name is resolved to another.
      ValueToValueMapTy bodies;
      for (auto [other, otherCopy] : zip(recipe.members, members))
        if (source.globals[other.number] == original.getAliaseeObject())
          bodies[original.getAliaseeObject()] = otherCopy;
      const auto *aliasee = cast<GlobalAlias>(original).getAliasee();
      if (isa<GlobalAlias>(aliasee))
        aliasee = original.getAliaseeObject();
      cast<GlobalAlias>(copy).setAliasee(MapValue(aliasee, bodies));
    }
    for (MDNode *annotation : source.annotations.lookup(&original))
      piece.getOrInsertNamedMetadata("nvvm.annotations")
          ->addOperand(MapMetadata(annotation, map, RF_None, nullptr, this));
  }

  void defineFunction(const Function &original, Function &copy) {
    for (auto [from, to] : zip(original.args(), copy.args()))
      map[&from] = &to;
    SmallVector<ReturnInst *> returns;
    CloneFunctionInto(&copy, &original, map, CloneFunctionChangeType::ClonedModule, returns, "",
                      nullptr, nullptr, this);
    // A "srcloc" is an offset in clang's memory, which any edit above it changes.
    unsigned sourceOffset = source.context.getMDKindID("srcloc");
    // Like MD_callees, this names functions that the piece may lack.
    unsigned inlineHistory = source.context.getMDKindID("inline_history");
    copy.setMetadata(sourceOffset, nullptr);
    for (Instruction &instruction : instructions(copy)) {
      instruction.setMetadata(LLVMContext::MD_callees, nullptr);
      instruction.setMetadata(inlineHistory, nullptr);
      instruction.setMetadata(sourceOffset, nullptr);
    }
    renumberAtoms(copy);
  }

  void defineVariable(const GlobalVariable &original, GlobalVariable &copy,
                      const PieceSymbol &member) {
    copy.copyAttributesFrom(&original);
    copy.setInitializer(MapValue(original.getInitializer(), map, RF_None, nullptr, this));
    if (member.commonAlignment > copy.getAlign().valueOrOne().value())
      copy.setAlignment(Align(member.commonAlignment));
    SmallVector<std::pair<unsigned, MDNode *>> attachments;
    original.getAllMetadata(attachments);
    for (auto [kind, node] : attachments) {
      if (member.role != Role::Show && kind != LLVMContext::MD_associated &&
          kind != LLVMContext::MD_dbg)
        copy.addMetadata(kind, *MapMetadata(node, map, RF_None, nullptr, this));
    }
  }

  /// A debugger looks for a static local variable in its function, wherever it is defined.
  void describeVariables() {
    for (const PieceSymbol &member : recipe.members)
      describeVariable(member.number, member.role != Role::Show);
    for (const PieceSymbol &reference : recipe.references)
      describeVariable(reference.number, false);
    for (const auto &[function, variables] : source.foldedLocals)
      if (map.getMappedMD(function))
        for (DIGlobalVariableExpression *variable : variables)
          variablesOfUnit[source.unitOfVariable.lookup(variable)].push_back(
              MapMetadata(variable, map, RF_None, nullptr, this));
  }

  void describeVariable(uint32_t number, bool isDefinedHere) {
    const auto *original = dyn_cast<GlobalVariable>(source.globals[number]);
    auto *copy = original ? dyn_cast<GlobalVariable>(map[original]->stripPointerCasts()) : nullptr;
    if (!copy || copy->hasMetadata(LLVMContext::MD_dbg))
      return;
    SmallVector<DIGlobalVariableExpression *> descriptions;
    original->getDebugInfo(descriptions);
    for (DIGlobalVariableExpression *description : descriptions) {
      auto *scope = dyn_cast_or_null<DILocalScope>(description->getVariable()->getScope());
      if (scope ? !map.getMappedMD(scope->getSubprogram()) : !isDefinedHere)
        continue;
      MDNode *mapped = MapMetadata(description, map, RF_None, nullptr, this);
      copy->addMetadata(LLVMContext::MD_dbg, *mapped);
      if (DICompileUnit *unit = source.unitOfVariable.lookup(description))
        variablesOfUnit[unit].push_back(mapped);
    }
  }

  void setLinkage(const GlobalValue &original, GlobalValue &copy, const PieceSymbol &member) const {
    copy.setUnnamedAddr(original.getUnnamedAddr());
    if (member.name.empty()) {
      copy.setLinkage(original.getLinkage());
      copy.setName(recipe.renaming.apply(withoutNumber(original.getName())));
      return;
    }
    auto linkage = GlobalValue::ExternalLinkage;
    if (member.role == Role::Show)
      linkage = GlobalValue::AvailableExternallyLinkage;
    else if (member.role == Role::Define && original.isWeakForLinker())
      linkage = finalLinkageOfWeak(original);
    copy.setLinkage(linkage);
    copy.setVisibility(static_cast<GlobalValue::VisibilityTypes>(member.visibility));
  }

  void listDebugUnits() {
    for (DICompileUnit *unit : source.units) {
      auto variables = variablesOfUnit.find(unit);
      if (variables == variablesOfUnit.end() && !map.getMappedMD(unit))
        continue;
      auto *copy = cast<DICompileUnit>(MapMetadata(unit, map, RF_None, nullptr, this));
      if (variables != variablesOfUnit.end())
        copy->replaceGlobalVariables(MDTuple::get(source.context, variables->second));
      piece.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(copy);
    }
  }

  void retainTypes() {
    SmallVector<Metadata *> types;
    for (DICompositeType *type : findSharedTypes(source, recipe.typesOf))
      types.push_back(MapMetadata(type, map, RF_None, nullptr, this));
    if (recipe.typesOf.empty())
      return;
    DICompileUnit *unit = *find_if(source.units, [](const DICompileUnit *each) {
      return each->getEmissionKind() == DICompileUnit::FullDebug;
    });
    auto *copy = cast<DICompileUnit>(MapMetadata(unit, map, RF_None, nullptr, this));
    auto mapped = [&](ArrayRef<Metadata *> nodes) {
      SmallVector<Metadata *> copies;
      for (Metadata *node : nodes)
        copies.push_back(MapMetadata(node, map, RF_None, nullptr, this));
      return copies;
    };
    append_range(types, mapped(source.unused.types));
    copy->replaceRetainedTypes(MDTuple::get(source.context, types));
    copy->replaceEnumTypes(MDTuple::get(source.context, mapped(source.unused.enumerations)));
    copy->replaceImportedEntities(MDTuple::get(source.context, mapped(source.unused.imports)));
    if (!source.unused.macros.empty())
      copy->replaceMacros(MDTuple::get(source.context, mapped(source.unused.macros)));
    if (!source.unused.constants.empty())
      variablesOfUnit[unit] = mapped(source.unused.constants);
  }

  Source &source;
  PieceRecipe recipe;
  Module piece;
  ValueToValueMapTy map;
  std::vector<GlobalValue *> members;
  DenseMap<DICompileUnit *, SmallVector<Metadata *>> variablesOfUnit;
};

} // namespace

Expected<std::vector<CutPiece>> cutInput(MemoryBufferRef input,
                                         const workarounds::Selection &selection,
                                         ArrayRef<const PieceRecipe *> recipes) {
  Expected<std::unique_ptr<Source>> source = Source::load(input, selection);
  if (!source)
    return source.takeError();
  std::vector<CutPiece> pieces(recipes.size());
  for (bool declaresTypes : {false, true}) {
    if (declaresTypes && any_of(recipes, std::mem_fn(&PieceRecipe::declaresTypes)))
      declareTypes(**source);
    for (auto [recipe, piece] : zip(recipes, pieces))
      if (recipe->declaresTypes == declaresTypes)
        if (Error error = Cutter(**source, *recipe).run().moveInto(piece))
          return error;
  }
  return pieces;
}

} // namespace offlink::device
