#include "workarounds/openmp-opt/Screens.h"

#include "common/LlvmRelease.h"

#include "llvm/IR/Instructions.h"
#include "llvm/Support/ModRef.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// It claims to read what a pointer points to, so that the stores there stay. It claims not to keep
/// the pointer, so that the object may still move to the stack.
Function *declareScreen(Module &slice, Type *type) {
  Function *screen = Function::Create(FunctionType::get(type, {type}, /*isVarArg=*/false),
                                      GlobalValue::ExternalLinkage, "offlink.screen", slice);
  for (Attribute::AttrKind kind : {Attribute::NoCallback, Attribute::NoFree, Attribute::NoRecurse,
                                   Attribute::NoSync, Attribute::NoUnwind, Attribute::WillReturn})
    screen->addFnAttr(kind);
  if (type->isPointerTy()) {
    screen->setMemoryEffects(MemoryEffects::argMemOnly(ModRefInfo::Ref));
    screen->addParamAttr(0, Attribute::ReadOnly);
    screen->addParamAttr(0, Attribute::NoFree);
    screen->addParamAttr(0, release::notCaptured<Attribute>(slice.getContext()));
  } else {
    screen->setDoesNotAccessMemory();
  }
  return screen;
}

} // namespace

Screens::~Screens() {
  for (Function *screen : make_second_range(screens)) {
    for (User *user : make_early_inc_range(screen->users())) {
      auto *call = cast<CallInst>(user);
      SmallVector<User *> users(call->users());
      call->replaceAllUsesWith(call->getArgOperand(0));
      call->eraseFromParent();
      // A globalized variable that went to the stack has a constant size again.
      for (User *former : users)
        if (auto *local = dyn_cast<AllocaInst>(former);
            local && isa<Constant>(local->getArraySize())) {
          BasicBlock &entry = local->getFunction()->getEntryBlock();
          local->moveBefore(entry, entry.begin());
        }
    }
    screen->eraseFromParent();
  }
}

void Screens::hide(Use &operand) {
  Function *&screen = screens[operand->getType()];
  if (!screen)
    screen = declareScreen(slice, operand->getType());
  auto *user = cast<Instruction>(operand.getUser());
  CallInst *call = CallInst::Create(screen, {operand.get()}, "", user->getIterator());
  call->setDebugLoc(user->getDebugLoc());
  operand.set(call);
}

} // namespace offlink::workarounds
