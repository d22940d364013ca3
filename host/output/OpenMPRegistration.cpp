#include "host/output/OpenMPRegistration.h"

#include "common/Errors.h"
#include "common/LlvmRelease.h"
#include "common/abi/OpenMP.h"
#include "embedded/Embedded.h"
#include "workarounds/runtime/Host.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace offlink::host {
namespace {

Error linkEmbedded(Module &module, StringRef bitcode, StringRef purpose) {
  auto added = parseBitcodeFile({bitcode, ""}, module.getContext());
  if (!added)
    return added.takeError();
  if (Triple((*added)->getTargetTriple()).getArch() != Triple(module.getTargetTriple()).getArch())
    return failure(purpose + " is not supported when cross-compiling");
  (*added)->setTargetTriple(module.getTargetTriple());
  if (Linker::linkModules(module, std::move(*added)))
    return failure("cannot add the code for " + purpose);
  return Error::success();
}

Error moveOpenMPEntriesFirst(Module &module, StringRef table) {
  if (Error error =
          linkEmbedded(module, embedded::openMPEntriesFirstBitcode(), "HIP or CUDA with OpenMP"))
    return error;
  Function *move = module.getFunction("__offlink_move_openmp_entries_first");
  move->setLinkage(GlobalValue::InternalLinkage);
  IRBuilder<> builder(cast<CallInst>(module.getFunction(openmp::registerImages)->user_back()));
  builder.CreateCall(move, {module.getNamedGlobal(("__start_" + table).str()),
                            module.getNamedGlobal(("__stop_" + table).str())});
  // The move writes to the table. One writable input section makes the whole table writable.
  for (GlobalVariable &variable : module.globals())
    if (variable.getSection() == table)
      variable.setConstant(false);
  return Error::success();
}

void keepEntryOfRelease(Module &module, StringRef table) {
  GlobalVariable *entry = module.getNamedGlobal("narrowEntry");
  GlobalVariable *other = module.getNamedGlobal("wideEntry");
  if (release::hasWideEntries)
    std::swap(entry, other);
  entry->setSection(table);
  entry->setName("hook_entry");
  removeFromUsedLists(module, [&](const Constant *used) { return used == other; });
  other->removeDeadConstantUsers();
  other->eraseFromParent();
}

/// A hook launches through the one that was added before it.
Error addHook(Module &module, StringRef table, StringRef bitcode, StringRef purpose) {
  Function *inner = module.getFunction(("__wrap_" + openmp::launchKernel).str());
  if (inner) {
    inner->setLinkage(GlobalValue::InternalLinkage);
    inner->setName("inner_hook");
  }
  if (Error error = linkEmbedded(module, bitcode, purpose))
    return error;
  keepEntryOfRelease(module, table);
  if (inner)
    module.getFunction(("__real_" + openmp::launchKernel).str())
        ->replaceUsesWithIf(inner, [&](llvm::Use &use) {
          return cast<Instruction>(use.getUser())->getFunction() != inner;
        });
  return Error::success();
}

} // namespace

Error extendForOpenMP(Module &module, StringRef table, const Selection &selection,
                      LaunchHooks hooks) {
  if (hooks.stackBytes)
    workarounds::askForStack(module, hooks.stackBytes);
  if (hooks.givesHeapPool)
    if (Error error = addHook(module, table, embedded::hostHeapBitcode(), "the device's heap"))
      return error;
  if (hooks.printing != embedded::Printing::None) {
    if (Error error = addHook(module, table, embedded::hostPrintBitcode(), "device printf"))
      return error;
    GlobalVariable *atExit = module.getNamedGlobal(embedded::printsAtExit);
    atExit->setInitializer(
        ConstantInt::get(atExit->getValueType(), hooks.printing == embedded::Printing::UntilExit));
    atExit->setLinkage(GlobalValue::InternalLinkage);
  }
  bool sharesTable = any_of(selection.taken, [](const HostObject *object) {
    return any_of(object->offload.table.entries,
                  [](const OffloadEntry &entry) { return entry.kind != OffloadKind::OpenMP; });
  });
  return release::hasSharedEntryTable && sharesTable ? moveOpenMPEntriesFirst(module, table)
                                                     : Error::success();
}

} // namespace offlink::host
