#include "device/openmp/RuntimePruning.h"

#include "common/ir/Accesses.h"
#include "common/ir/OpenMPKernel.h"
#include "device/support/RunPasses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::device {
namespace {

void foldLoads(Value &address, const GlobalVariable &variable, uint64_t value) {
  for (User *user : make_early_inc_range(address.users()))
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

/// The one constant that is stored where `load` reads, if there is one.
Constant *soleStoredValue(const Access &load, ArrayRef<Access> accesses) {
  Constant *value = nullptr;
  for (const Access &access : accesses) {
    auto *store = dyn_cast<StoreInst>(access.instruction);
    if (!store || access.end <= load.begin || load.end <= access.begin)
      continue;
    auto *stored = dyn_cast<ConstantData>(store->getValueOperand());
    if (!stored || (value && stored != value) || access.begin != load.begin ||
        stored->getType() != load.instruction->getType())
      return nullptr;
    value = stored;
  }
  return value;
}

/// The runtime's state starts undefined, so a field that only ever gets one value always has it.
bool foldUnchangingState(Module &piece) {
  bool changed = false;
  for (GlobalVariable &variable : piece.globals()) {
    if (variable.getAddressSpace() != AMDGPUAS::LOCAL_ADDRESS || !variable.hasInitializer() ||
        !isa<UndefValue>(variable.getInitializer()) ||
        !(variable.hasLocalLinkage() || variable.hasHiddenVisibility()))
      continue;
    std::vector<Access> accesses = findAccesses(variable).value_or(std::vector<Access>());
    for (const Access &access : accesses)
      if (isa<LoadInst>(access.instruction) && !access.instruction->use_empty())
        if (Constant *value = soleStoredValue(access, accesses)) {
          access.instruction->replaceAllUsesWith(value);
          changed = true;
        }
  }
  return changed;
}

} // namespace

void assumeValues(Value &symbol, const KnownValues &known) {
  if (auto *variable = dyn_cast<GlobalVariable>(symbol.stripPointerCasts()))
    return foldLoads(symbol, *variable, known.values.front());
  auto *function = dyn_cast<Function>(&symbol);
  if (function && known.parameter < function->arg_size() &&
      function->getArg(known.parameter)->getType()->isIntegerTy())
    restrictParameter(*function->getArg(known.parameter), known.values);
}

void assumeSpmdMode(Module &piece, uint8_t executionMode) {
  Function *initialize = piece.getFunction(openmp::initializeKernel);
  if (!initialize || initialize->arg_empty())
    return;
  // Its first argument is the kernel's environment, which begins with one byte for each setting.
  for (Instruction &instruction : instructions(*initialize)) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    int64_t offset = 0;
    if (load && load->getType()->isIntegerTy(8) &&
        GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset,
                                         piece.getDataLayout()) == initialize->getArg(0) &&
        offset == static_cast<int64_t>(KernelSetting::ExecutionMode))
      load->replaceAllUsesWith(ConstantInt::get(load->getType(), executionMode));
  }
}

Error removeDeadCode(Module &piece) {
  constexpr StringLiteral fold =
      "function(sccp,simplifycfg,instsimplify,simplifycfg,instsimplify,adce),globaldce";
  do {
    if (Error error = runPasses(piece, nullptr, fold))
      return error;
  } while (foldUnchangingState(piece));
  // Once the last reader of a variable is gone, so are its writers.
  return runPasses(piece, nullptr, "globalopt,function(early-cse<memssa>,adce,simplifycfg)");
}

} // namespace offlink::device
