#include "device/compile/WholeImage.h"

#include "common/Errors.h"
#include "common/ir/RuntimeMark.h"
#include "device/compile/LoadPiece.h"
#include "device/index/Linkage.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;

namespace offlink::device {
namespace {

void makeDeclaration(GlobalObject &definition) {
  if (auto *function = dyn_cast<Function>(&definition))
    function->deleteBody();
  else
    cast<GlobalVariable>(definition).setInitializer(nullptr);
  definition.setLinkage(GlobalValue::ExternalLinkage);
  definition.setComdat(nullptr);
}

/// An alias names its own input's body. The linker would make it follow the name of a weak body to
/// whichever definition prevails, so the body becomes local, and its name one more alias.
void detachAliasedBodies(Module &input) {
  for (GlobalAlias *alias : to_vector(make_pointer_range(input.aliases()))) {
    GlobalObject *body = alias->getAliaseeObject();
    if (!body || !body->isInterposable() || body->hasComdat())
      continue;
    GlobalAlias *name = GlobalAlias::create(body->getLinkage(), "", body);
    name->takeName(body);
    name->setVisibility(body->getVisibility());
    body->replaceUsesWithIf(name, [](llvm::Use &use) { return !isa<GlobalAlias>(use.getUser()); });
    body->setName(name->getName() + ".body");
    body->setLinkage(GlobalValue::InternalLinkage);
  }
}

void prepareInput(Module &input, const StringSet<> &definedNatively, StringSet<> &visible) {
  detachAliasedBodies(input);
  for (GlobalValue &global : input.global_values()) {
    if (global.hasLocalLinkage() || global.hasAppendingLinkage())
      continue;
    if (auto *object = dyn_cast<GlobalObject>(&global);
        object && definedNatively.contains(global.getName()))
      makeDeclaration(*object);
    if (isExported(global))
      visible.insert(global.getName());
    // The linker would drop a definition that only a later input uses.
    if (global.hasLinkOnceLinkage())
      global.setLinkage(GlobalValue::getWeakLinkage(global.hasLinkOnceODRLinkage()));
  }
}

void settleLinkage(GlobalValue &global, const StringSet<> &visible) {
  if (auto *object = dyn_cast<GlobalObject>(&global))
    object->setComdat(nullptr);
  if (global.isDeclarationForLinker() || global.hasLocalLinkage() || global.hasAppendingLinkage())
    return;
  if (!visible.contains(global.getName()))
    global.setLinkage(GlobalValue::InternalLinkage);
  else if (global.isWeakForLinker())
    global.setLinkage(finalLinkageOfWeak(global));
}

void emptyBody(Function &kernel) {
  GlobalValue::LinkageTypes linkage = kernel.getLinkage();
  kernel.deleteBody();
  kernel.setLinkage(linkage);
  ReturnInst::Create(kernel.getContext(), BasicBlock::Create(kernel.getContext(), "", &kernel));
}

SetVector<Function *> reachedFrom(ArrayRef<std::string> kernels, const Module &image) {
  SetVector<Function *> reached;
  for (StringRef name : kernels)
    if (Function *kernel = image.getFunction(name))
      reached.insert(kernel);
  for (size_t next = 0; next < reached.size(); ++next)
    for (Instruction &instruction : instructions(*reached[next]))
      for (Value *operand : instruction.operands())
        if (auto *function = dyn_cast<Function>(operand);
            function && !function->isDeclarationForLinker() && !isMarkedAsRuntime(*function))
          reached.insert(function);
  return reached;
}

/// A function that the emptied kernels used too stays visible. Otherwise it would be specialised
/// for the remaining kernel, as in that kernel's slice and unlike in the whole image.
void emptyKernels(const Directives &directives, Module &image, StringSet<> &visible) {
  SetVector<Function *> reachedByEmptied = reachedFrom(directives.emptied, image);
  for (StringRef name : directives.emptied)
    if (Function *kernel = image.getFunction(name))
      emptyBody(*kernel);
  for (Function *function : reachedFrom(directives.kernels, image))
    if (reachedByEmptied.contains(function) && !function->hasFnAttribute(Attribute::AlwaysInline)) {
      if (function->hasLocalLinkage())
        function->setLinkage(GlobalValue::ExternalLinkage);
      visible.insert(function->getName());
    }
}

} // namespace

Error linkWholeImage(const Job &job, Module &image) {
  StringSet<> visible, definedNatively;
  visible.insert(job.directives.defined.begin(), job.directives.defined.end());
  definedNatively.insert(job.directives.definedNatively.begin(),
                         job.directives.definedNatively.end());
  Linker linker(image);
  for (size_t number = 0; number < job.pieces.size(); ++number) {
    auto input = loadPiece(job, number, image);
    if (!input)
      return input.takeError();
    prepareInput(**input, definedNatively, visible);
    if (linker.linkInModule(std::move(*input)))
      return failure("the inputs cannot be linked");
  }
  if (!job.directives.emptied.empty())
    emptyKernels(job.directives, image, visible);
  for (GlobalValue &global : image.global_values())
    settleLinkage(global, visible);
  return Error::success();
}

} // namespace offlink::device
