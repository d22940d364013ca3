#include "device/compile/RuntimePruning.h"

#include "device/compile/Optimize.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace offlink::device {
namespace {

void foldLoads(GlobalVariable &variable, uint64_t value) {
  for (User *user : make_early_inc_range(variable.users()))
    if (auto *load = dyn_cast<LoadInst>(user); load && load->isSimple() &&
                                               load->getType() == variable.getValueType() &&
                                               load->getType()->isIntegerTy()) {
      load->replaceAllUsesWith(ConstantInt::get(load->getType(), value));
      load->eraseFromParent();
    }
}

void restrictParameter(Argument &parameter, ArrayRef<uint64_t> values) {
  if (values.size() == 1)
    return parameter.replaceAllUsesWith(ConstantInt::get(parameter.getType(), values.front()));
  for (User *user : parameter.users()) {
    auto *choice = dyn_cast<SwitchInst>(user);
    if (!choice)
      continue;
    SwitchInstProfUpdateWrapper editor(*choice);
    for (auto option = choice->case_begin(); option != choice->case_end();) {
      if (is_contained(values, option->getCaseValue()->getZExtValue())) {
        ++option;
        continue;
      }
      option->getCaseSuccessor()->removePredecessor(choice->getParent(), /*KeepOneInputPHIs=*/true);
      option = editor.removeCase(option);
    }
  }
}

} // namespace

void assumeValues(GlobalValue &symbol, const KnownValues &known) {
  if (auto *variable = dyn_cast<GlobalVariable>(&symbol))
    return foldLoads(*variable, known.values.front());
  auto &function = cast<Function>(symbol);
  if (known.parameter < function.arg_size() &&
      function.getArg(known.parameter)->getType()->isIntegerTy())
    restrictParameter(*function.getArg(known.parameter), known.values);
}

Error removeDeadCode(Module &piece) {
  return runPasses(
      piece, nullptr,
      "function(sccp,simplifycfg,instsimplify,simplifycfg,instsimplify,adce),globaldce");
}

} // namespace offlink::device
