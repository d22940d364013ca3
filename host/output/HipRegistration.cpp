#include "host/output/HipRegistration.h"

#include "common/Errors.h"
#include "common/LlvmRelease.h"
#include "common/abi/Hip.h"
#include "common/format/Bundle.h"
#include "common/format/Symbols.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace offlink::host {
namespace {

/// Objects from the old HIP driver register their own kernels. They must share our handle, or the
/// runtime would load the image twice, with two copies of each variable.
void serveOldDriverObjects(Module &module, GlobalVariable &images, const Selection &selection) {
  GlobalVariable *handle = module.getNamedGlobal(".hip.binary_handle");
  for (const HostObject *object : selection.taken) {
    for (StringRef name : object->offload.oldDriverSymbols) {
      if (!module.getNamedValue(name))
        GlobalAlias::create(GlobalValue::ExternalLinkage, name,
                            name.starts_with(hip::fatBinaryPrefix) ? &images : handle)
            ->setVisibility(GlobalValue::HiddenVisibility);
    }
  }
  if (module.alias_empty())
    return;
  // Those objects unregister the image before we do, and clear the handle, so check the handle
  // first.
  auto *unregister = cast<CallInst>(module.getFunction("__hipUnregisterFatBinary")->user_back());
  Value *isRegistered = IRBuilder<>(unregister).CreateIsNotNull(unregister->getArgOperand(0));
  Instruction *branch = SplitBlockAndInsertIfThen(isRegistered, unregister->getIterator(), false);
  unregister->moveBefore(*branch->getParent(), branch->getIterator());
}

/// A narrow entry lacks the pointer through which the host reaches a managed variable, so LLVM's
/// registration code skips the variable. The pointer's symbol is the variable's name, so we use
/// that.
Error registerManagedVariables(Module &module, const Selection &selection) {
  Function *registerGlobals = module.getFunction(".hip.globals_reg");
  IRBuilder<> builder(&*registerGlobals->getEntryBlock().getFirstInsertionPt());
  Type *pointer = builder.getPtrTy();
  Error problems = Error::success();
  for (const HostObject *object : selection.taken) {
    StringSet<> symbols;
    for (const OffloadEntry &entry : object->offload.table.entries) {
      std::string name = entry.deviceName().str();
      if (entry.kind != OffloadKind::Hip || !entry.isManaged() || module.getNamedValue(name))
        continue;
      if (symbols.empty())
        for (const Symbol &symbol : readSymbols(object->bytes))
          symbols.insert(symbol.name);
      if (!symbols.contains(name)) {
        addFailure(problems,
                   object->origin + ": cannot register the __managed__ variable " +
                       demangle(StringRef(name).split(".static.").first) +
                       ": it has internal linkage, and LLVM 19's entry table does not say "
                       "where it is\n>>> give it external linkage");
        continue;
      }
      // The size of a type is a multiple of its alignment.
      uint64_t alignment = MinAlign(entry.size, bundleAlignment);
      builder.CreateCall(module.getOrInsertFunction("__hipRegisterManagedVar", builder.getVoidTy(),
                                                    pointer, pointer, pointer, pointer,
                                                    builder.getInt64Ty(), builder.getInt32Ty()),
                         {registerGlobals->getArg(0), module.getOrInsertGlobal(name, pointer),
                          module.getOrInsertGlobal(name + ".managed", pointer),
                          builder.CreateGlobalString(name), builder.getInt64(entry.size),
                          builder.getInt32(alignment)});
    }
  }
  return problems;
}

} // namespace

Error extendForHip(Module &module, GlobalVariable &images, const Selection &selection) {
  serveOldDriverObjects(module, images, selection);
  return release::hasWideEntries ? Error::success() : registerManagedVariables(module, selection);
}

} // namespace offlink::host
