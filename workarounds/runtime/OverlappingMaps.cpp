// Libomptarget loses copies where two entries of one construct name the same storage. Only the run
// shows that, so the file's calls go through embedded/HostMaps.c, which has the details.

#include "workarounds/runtime/Host.h"

#include "common/abi/OpenMP.h"
#include "embedded/Embedded.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

constexpr StringLiteral mendedMapsFlag = "offlink-overlapping-maps";

/// The code suits any 64-bit host, and must leave the file's settings as they are.
void adapt(Module &added, const Module &host) {
  added.setTargetTriple(host.getTargetTriple());
  added.setDataLayout(host.getDataLayout());
  for (NamedMDNode &settings : make_early_inc_range(added.named_metadata()))
    settings.eraseFromParent();
  for (Function &function : added)
    for (StringRef name : {"target-cpu", "target-features", "tune-cpu"})
      function.removeFnAttr(name);
}

} // namespace

Outcome mendListsOfMaps(Module &host) {
  // Bitcode that is compiled again has been repaired.
  if (host.getModuleFlag(mendedMapsFlag) || none_of(host, [](const Function &function) {
        return function.getName().starts_with(openmp::hostEntryPrefix);
      }))
    return {};
  host.addModuleFlag(Module::Max, mendedMapsFlag, 1);
  std::unique_ptr<Module> added =
      cantFail(parseBitcodeFile({embedded::hostMapsBitcode(), ""}, host.getContext()));
  adapt(*added, host);
  SmallVector<std::string> used;
  for (const Function &function : *added)
    if (StringRef name = function.getName(); name.consume_front(embedded::mendedPrefix))
      if (Function *replaced = host.getFunction(name); replaced && replaced->isDeclaration()) {
        replaced->setName(function.getName());
        // Its attributes were claims about the runtime's function.
        replaced->setAttributes({});
        used.push_back(function.getName().str());
      }
  if (Linker::linkModules(host, std::move(added), Linker::LinkOnlyNeeded))
    return {Outcome::CannotBeApplied, "", "the code that mends the list of maps cannot be added"};
  for (StringRef name : used) {
    Function *mender = host.getFunction(name);
    mender->setLinkage(GlobalValue::InternalLinkage);
    mender->addFnAttr(Attribute::NoInline);
    // Releases differ in whether they pass the empty lists of dependences.
    for (User *user : to_vector(mender->users()))
      if (auto *call = cast<CallInst>(user); call->arg_size() > mender->arg_size()) {
        SmallVector<Value *> arguments(call->arg_begin(), call->arg_begin() + mender->arg_size());
        IRBuilder<>(call).CreateCall(mender, arguments);
        call->eraseFromParent();
      }
  }
  return {Outcome::Applied};
}

} // namespace offlink::workarounds
