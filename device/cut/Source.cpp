#include "device/cut/Source.h"

#include "device/index/Summary.h"
#include "device/prepare/Prepare.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offlink::device {

Expected<std::unique_ptr<Source>> Source::load(MemoryBufferRef input,
                                               const workarounds::Selection &selection) {
  auto source = std::make_unique<Source>();
  source->context.setDiscardValueNames(true);
  source->context.setDiagnosticHandlerCallBack([](auto, void *) {});
  // Bitcode lists all the scopes and kinds of metadata that its context knows, whether it uses them
  // or not.
  for (StringRef scope : {"agent", "workgroup", "wavefront", "one-as", "agent-one-as",
                          "workgroup-one-as", "wavefront-one-as", "singlethread-one-as"})
    source->context.getOrInsertSyncScopeID(scope);
  source->context.getMDKindID("srcloc");
  source->context.getMDKindID("inline_history");
  unsigned guidKind = source->context.getMDKindID("guid");
  if (Error error = parseBitcodeFile(input, source->context).moveInto(source->module))
    return error;
  if (Error error = prepareModule(*source->module, selection))
    return error;
  source->globals = indexedGlobals(*source->module);
  // LLVM 23 tags each global with a hash of its name, and a string's name is its place in the file.
  for (GlobalObject &global : source->module->global_objects())
    global.eraseMetadata(guidKind);
  source->forgetTypeNames();
  source->forgetScopeNames();
  source->detachDebugLists();
  source->indexAnnotations();
  return source;
}

void Source::forgetTypeNames() const {
  for (StructType *type : module->getIdentifiedStructTypes())
    type->setName("");
}

/// The inliner names alias scopes after functions, and so after an OpenMP kernel's line.
void Source::forgetScopeNames() {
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

void Source::collectUnused(const DICompileUnit &unit) {
  // What lies in a function, or is one with a body, stays with that function.
  auto isGlobal = [](const DINode *node) {
    for (const auto *scope = dyn_cast_or_null<DIScope>(node); scope; scope = scope->getScope())
      if (isa<DILocalScope>(scope) && scope->isDistinct())
        return false;
    return !isa_and_nonnull<DIGlobalVariable>(node);
  };
  copy_if(unit.getRetainedTypes(), std::back_inserter(unused.types), isGlobal);
  copy_if(unit.getEnumTypes(), std::back_inserter(unused.enumerations), isGlobal);
  append_range(unused.macros, unit.getMacros());
  for (DIImportedEntity *import : unit.getImportedEntities())
    if (isGlobal(import->getScope()) && isGlobal(import->getEntity()))
      unused.imports.push_back(import);
  for (DIGlobalVariableExpression *variable : unit.getGlobalVariables())
    if (variable->getExpression()->isConstant() && isGlobal(variable->getVariable()->getScope()))
      unused.constants.push_back(variable);
}

void Source::collectFoldedLocals(const DICompileUnit &unit) {
  SmallVector<DIGlobalVariableExpression *> attached;
  for (const GlobalVariable &variable : module->globals())
    variable.getDebugInfo(attached);
  DenseSet<DIGlobalVariableExpression *> stored(attached.begin(), attached.end());
  for (DIGlobalVariableExpression *variable : unit.getGlobalVariables())
    if (auto *scope = dyn_cast_or_null<DILocalScope>(variable->getVariable()->getScope());
        scope && scope->isDistinct() && !stored.contains(variable))
      foldedLocals[scope->getSubprogram()].push_back(variable);
}

/// A compile unit lists all its variables and types, so cloning one function would clone them
/// all.
void Source::detachDebugLists() {
  if (NamedMDNode *list = module->getNamedMetadata("llvm.dbg.cu"))
    for (MDNode *unit : list->operands())
      units.push_back(cast<DICompileUnit>(unit));
  for (DICompileUnit *unit : units) {
    collectUnused(*unit);
    collectFoldedLocals(*unit);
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

void Source::indexAnnotations() {
  if (NamedMDNode *list = module->getNamedMetadata("nvvm.annotations"))
    for (MDNode *entry : list->operands())
      if (entry->getNumOperands())
        annotations[mdconst::dyn_extract_or_null<GlobalValue>(entry->getOperand(0))].push_back(
            entry);
}

} // namespace offlink::device
