#include "device/cut/Piece.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/TypeFinder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// An input, loaded and stripped of all that ties its symbols to each other.
class Source {
public:
  static Expected<std::unique_ptr<Source>> load(MemoryBufferRef input) {
    auto source = std::make_unique<Source>();
    source->context.setDiscardValueNames(true);
    source->context.setDiagnosticHandlerCallBack([](auto, void *) {});
    // Bitcode lists all the scopes that its context knows, whether it uses them or not.
    for (StringRef scope : {"agent", "workgroup", "wavefront", "one-as", "agent-one-as",
                            "workgroup-one-as", "wavefront-one-as", "singlethread-one-as"})
      source->context.getOrInsertSyncScopeID(scope);
    if (Error error = parseBitcodeFile(input, source->context).moveInto(source->module))
      return error;
    demoteConstructorKernels(*source->module);
    source->globals = indexedGlobals(*source->module);
    source->forgetTypeNames();
    source->forgetScopeNames();
    source->detachDebugLists();
    source->indexAnnotations();
    return source;
  }

  LLVMContext context;
  std::unique_ptr<Module> module;
  std::vector<GlobalValue *> globals;
  DenseMap<const GlobalValue *, std::vector<MDNode *>> annotations;
  DenseMap<const DIGlobalVariableExpression *, DICompileUnit *> unitOfVariable;

private:
  void forgetTypeNames() {
    for (StructType *type : module->getIdentifiedStructTypes())
      type->setName("");
  }

  /// The inliner names alias scopes after functions, and so after an OpenMP kernel's line.
  void forgetScopeNames() {
    SmallPtrSet<const MDNode *, 32> lists;
    for (Function &function : *module)
      for (Instruction &instruction : instructions(function)) {
        lists.insert(instruction.getMetadata(LLVMContext::MD_alias_scope));
        lists.insert(instruction.getMetadata(LLVMContext::MD_noalias));
        if (const auto *declaration = dyn_cast<NoAliasScopeDeclInst>(&instruction))
          lists.insert(declaration->getScopeList());
      }
    lists.erase(nullptr);
    auto forget = [&](Metadata *operand, unsigned name) {
      // A node that does not refer to itself is identified by its name.
      if (auto *node = dyn_cast<MDNode>(operand);
          node && node->getNumOperands() > name && node->getOperand(0) == node)
        node->replaceOperandWith(name, MDString::get(context, ""));
    };
    for (const MDNode *list : lists)
      for (Metadata *scope : list->operands()) {
        forget(scope, 2);
        forget(cast<MDNode>(scope)->getOperand(1), 1);
      }
  }

  /// A compile unit lists all its variables and types, so cloning one function would clone them
  /// all.
  void detachDebugLists() {
    for (DICompileUnit *unit : module->debug_compile_units()) {
      for (DIGlobalVariableExpression *variable : unit->getGlobalVariables())
        unitOfVariable[variable] = unit;
      SmallVector<Metadata *> namespaces;
      for (DIImportedEntity *entity : unit->getImportedEntities())
        if (isa_and_nonnull<DINamespace, DIModule>(entity->getEntity()))
          namespaces.push_back(entity);
      unit->replaceImportedEntities(MDTuple::get(context, namespaces));
      unit->replaceGlobalVariables(nullptr);
      unit->replaceEnumTypes(nullptr);
      unit->replaceRetainedTypes(nullptr);
      unit->replaceMacros(nullptr);
    }
  }

  void indexAnnotations() {
    if (NamedMDNode *list = module->getNamedMetadata("nvvm.annotations"))
      for (MDNode *entry : list->operands())
        if (entry->getNumOperands())
          annotations[mdconst::dyn_extract_or_null<GlobalValue>(entry->getOperand(0))].push_back(
              entry);
  }
};

/// Drops the ".7" that made a local name unique in its input.
StringRef withoutNumber(StringRef name) {
  auto [stem, suffix] = name.rsplit('.');
  return !suffix.empty() && all_of(suffix, isDigit) ? stem : name;
}

class Cutter final : ValueMaterializer {
public:
  Cutter(Source &source, const PieceRecipe &recipe)
      : source(source), recipe(recipe), piece("piece", source.context) {}

  Expected<std::string> run() {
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
    listDebugUnits();
    for (const KnownValues &known : recipe.knownValues)
      if (auto *symbol = dyn_cast<GlobalValue>(map[source.globals[known.number]]))
        assumeValues(*symbol, known);
    if (recipe.spmdMode)
      assumeSpmdMode(piece, recipe.spmdMode);
    if (!recipe.knownValues.empty() || recipe.spmdMode)
      if (Error error = removeDeadCode(piece))
        return error;

    SmallString<0> bytes;
    BitcodeWriter writer(bytes);
    writer.writeModule(piece);
    writer.writeStrtab();
    return std::string(bytes);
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
    if (recipe.wholeInput)
      piece.setModuleInlineAsm(module.getModuleInlineAsm());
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
    if (GlobalValue *known = piece.getNamedValue(recipe.renaming.apply(reference.name)))
      return ConstantExpr::getPointerBitCastOrAddrSpaceCast(known, original.getType());
    GlobalValue *declaration = create(original, reference.name, /*isReference=*/true);
    if (reference.weak)
      declaration->setLinkage(GlobalValue::ExternalWeakLinkage);
    declaration->setVisibility(static_cast<GlobalValue::VisibilityTypes>(reference.visibility));
    // These attributes were inferred from a weak body, and another body prevails.
    if (auto *function = dyn_cast<Function>(declaration);
        function && original.isInterposable() && !original.isDeclaration())
      function->setAttributes(function->getAttributes().removeFnAttributes(source.context));
    return declaration;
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
    for (Instruction &instruction : instructions(copy))
      instruction.setMetadata(LLVMContext::MD_callees, nullptr);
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
      if (member.role == Role::Show || kind == LLVMContext::MD_associated)
        continue;
      MDNode *mapped = MapMetadata(node, map, RF_None, nullptr, this);
      copy.addMetadata(kind, *mapped);
      if (DICompileUnit *unit =
              source.unitOfVariable.lookup(dyn_cast<DIGlobalVariableExpression>(node)))
        variablesOfUnit[unit].push_back(mapped);
    }
  }

  void setLinkage(const GlobalValue &original, GlobalValue &copy, const PieceSymbol &member) const {
    copy.setUnnamedAddr(original.getUnnamedAddr());
    if (member.name.empty()) {
      copy.setLinkage(original.getLinkage());
      copy.setName(recipe.renaming.apply(recipe.wholeInput ? original.getName()
                                                           : withoutNumber(original.getName())));
      return;
    }
    // This is the final link, so only a variable needs to stay weak: that keeps it from folding.
    auto linkage = GlobalValue::ExternalLinkage;
    const auto *function = dyn_cast<Function>(&original);
    bool isPlainFunction = function && function->getCallingConv() != CallingConv::AMDGPU_KERNEL;
    if (member.role == Role::Show)
      linkage = GlobalValue::AvailableExternallyLinkage;
    else if (member.role == Role::Define && original.isWeakForLinker() && !isPlainFunction)
      linkage = GlobalValue::getWeakLinkage(!original.isInterposable());
    copy.setLinkage(linkage);
    copy.setVisibility(static_cast<GlobalValue::VisibilityTypes>(member.visibility));
  }

  void listDebugUnits() {
    for (DICompileUnit *unit : source.module->debug_compile_units()) {
      auto variables = variablesOfUnit.find(unit);
      if (variables == variablesOfUnit.end() && !map.getMappedMD(unit))
        continue;
      auto *copy = cast<DICompileUnit>(MapMetadata(unit, map, RF_None, nullptr, this));
      if (variables != variablesOfUnit.end())
        copy->replaceGlobalVariables(MDTuple::get(source.context, variables->second));
      piece.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(copy);
    }
  }

  Source &source;
  const PieceRecipe &recipe;
  Module piece;
  ValueToValueMapTy map;
  std::vector<GlobalValue *> members;
  DenseMap<DICompileUnit *, SmallVector<Metadata *>> variablesOfUnit;
};

} // namespace

Expected<std::vector<std::string>> cutInput(MemoryBufferRef input,
                                            ArrayRef<const PieceRecipe *> recipes) {
  Expected<std::unique_ptr<Source>> source = Source::load(input);
  if (!source)
    return source.takeError();
  std::vector<std::string> pieces;
  for (const PieceRecipe *recipe : recipes)
    if (Error error = Cutter(**source, *recipe).run().moveInto(pieces.emplace_back()))
      return error;
  return pieces;
}

} // namespace offlink::device
