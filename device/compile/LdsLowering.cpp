// LLVM lays out each kernel's LDS from address 0, and refuses a module in which only some
// variables have an address. So the fixed variables are hidden from it, and its layout is then
// moved up, past the block that the kernel leaves to them:
//
//   0                reservedLds
//   | fixed variables | padding | LLVM's layout | dynamic LDS

#include "device/compile/LdsLowering.h"

#include "common/Errors.h"
#include "common/abi/Amdgpu.h"
#include "common/abi/KernelName.h"
#include "device/support/RunPasses.h"
#include "workarounds/Stages.h"
#include "workarounds/Table.h"
#include "workarounds/backend/Repairs.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::device {
namespace {

constexpr StringLiteral sizeAttribute = "amdgpu-lds-size";

bool isKernel(const Function &function) {
  return function.getCallingConv() == CallingConv::AMDGPU_KERNEL && !function.isDeclaration();
}

SmallVector<GlobalVariable *> ldsVariables(Module &slice) {
  SmallVector<GlobalVariable *> variables;
  for (GlobalVariable &variable : slice.globals())
    if (variable.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS)
      variables.push_back(&variable);
  return variables;
}

uint64_t addressOf(const GlobalVariable &variable) {
  return variable.getAbsoluteSymbolRange()->getLower().getZExtValue();
}

void setAddress(GlobalVariable &variable, uint64_t address) {
  auto bound = [&](uint64_t value) {
    return ConstantAsMetadata::get(
        ConstantInt::get(Type::getInt32Ty(variable.getContext()), value));
  };
  variable.setMetadata(LLVMContext::MD_absolute_symbol,
                       MDNode::get(variable.getContext(), {bound(address), bound(address + 1)}));
}

using Functions = SetVector<Function *>;

/// Adds all that the functions call. A call through a pointer may reach any of `pointedTo`.
/// Returns whether there is such a call.
bool addCallees(Functions &functions, const Functions &pointedTo) {
  bool callsPointers = false;
  for (size_t next = 0; next < functions.size(); ++next)
    for (Instruction &instruction : instructions(*functions[next])) {
      auto *call = dyn_cast<CallBase>(&instruction);
      if (call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration())
        functions.insert(call->getCalledFunction());
      else if (call && !call->getCalledFunction() && !call->isInlineAsm() &&
               !std::exchange(callsPointers, true))
        functions.insert(pointedTo.begin(), pointedTo.end());
    }
  return callsPointers;
}

Functions findIndirectCallees(const Directives &directives, Module &slice) {
  Functions functions;
  for (StringRef name : directives.escaped)
    if (Function *function = slice.getFunction(name))
      functions.insert(function);
  for (Function &function : slice)
    if (!isKernel(function) && function.hasAddressTaken())
      functions.insert(&function);
  addCallees(functions, {});
  return functions;
}

/// For an indirect call, LLVM counts the LDS of functions whose address is taken in this module.
/// It knows of no address taken in another slice, and on 19 it forgets those functions' callees.
GlobalVariable *takeAddresses(const Functions &functions, Module &slice) {
  SmallVector<Constant *> addresses(functions.begin(), functions.end());
  Constant *table = ConstantStruct::getAnon(slice.getContext(), addresses);
  return new GlobalVariable(slice, table->getType(), true, GlobalValue::PrivateLinkage, table);
}

/// Adds an instruction that refers to the variables and does nothing.
CallInst *addUse(Function &kernel, ArrayRef<Value *> variables) {
  IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  auto *plain =
      cast<CallInst>(builder.CreateIntrinsic(Intrinsic::donothing, {}, ArrayRef<Value *>()));
  CallInst *use = builder.CreateCall(plain->getCalledFunction(), {},
                                     {OperandBundleDef("ExplicitUse", variables)});
  plain->eraseFromParent();
  return use;
}

/// LLVM merges variables into structures and forgets their names. A use of each in the kernel is
/// rewritten like any other, and so shows where it went.
class PlacementProbe {
public:
  PlacementProbe(Function &kernel, const Functions &reached, KernelFacts &facts) : facts(facts) {
    SetVector<Value *> variables;
    for (Function *function : reached)
      for (Instruction &instruction : instructions(*function))
        for (Value *operand : instruction.operands())
          if (auto *variable = dyn_cast<GlobalVariable>(operand))
            addIfStaticLds(*variable, variables);
          else if (isa<ConstantExpr>(operand))
            if (auto *base = dyn_cast<GlobalVariable>(getUnderlyingObject(operand)))
              addIfStaticLds(*base, variables);
    use = addUse(kernel, variables.getArrayRef());
  }

  void readAndRemove() const {
    const DataLayout &layout = use->getModule()->getDataLayout();
    std::vector<LdsVariable> placed;
    for (auto [variable, address] : zip(facts.lds, use->getOperandBundleAt(0).Inputs)) {
      APInt offset(layout.getIndexSizeInBits(AMDGPUAS::LOCAL_ADDRESS), 0);
      const auto *base = dyn_cast<GlobalVariable>(
          address->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true));
      if (base && base->isAbsoluteSymbolRef())
        placed.push_back({variable.name, addressOf(*base) + offset.getZExtValue(), variable.bytes});
    }
    facts.lds = std::move(placed);
    use->eraseFromParent();
  }

private:
  void addIfStaticLds(GlobalVariable &variable, SetVector<Value *> &variables) {
    if (variable.getAddressSpace() != AMDGPUAS::LOCAL_ADDRESS || variable.isConstant())
      return;
    uint64_t bytes =
        variable.getParent()->getDataLayout().getTypeAllocSize(variable.getValueType());
    if (bytes && variables.insert(&variable))
      facts.lds.push_back({.name = variable.getName().str(), .bytes = bytes});
  }

  KernelFacts &facts;
  CallInst *use;
};

/// Tells the pass that moves allocas to LDS how much of it is gone.
void markReserved(Function &kernel, uint64_t bytes) {
  Type *type = ArrayType::get(Type::getInt8Ty(kernel.getContext()), bytes);
  auto *block = new GlobalVariable(*kernel.getParent(), type, false, GlobalValue::InternalLinkage,
                                   PoisonValue::get(type), "offlink.fixed.lds", nullptr,
                                   GlobalValue::NotThreadLocal, AMDGPUAS::LOCAL_ADDRESS);
  setAddress(*block, 0);
  addUse(kernel, block);
}

void moveLayoutUp(Module &slice, ArrayRef<GlobalVariable *> placed, uint64_t reserved) {
  uint64_t offset = reserved;
  for (GlobalVariable *variable : placed)
    offset = alignTo(offset, *variable->getAlign());
  for (GlobalVariable *variable : placed)
    setAddress(*variable, addressOf(*variable) + offset);

  for (Function &kernel : make_filter_range(slice, isKernel)) {
    // It is "size", or "size,size" when dynamic LDS follows.
    SmallVector<std::string, 2> sizes;
    for (StringRef text : split(kernel.getFnAttribute(sizeAttribute).getValueAsString(), ','))
      if (uint64_t size = 0; to_integer(text, size))
        sizes.push_back(utostr(size + offset));
    kernel.addFnAttr(sizeAttribute, sizes.empty() ? utostr(offset) : join(sizes, ","));
    markReserved(kernel, reserved);
  }
}

/// An exported function is emitted even if no kernel of its slice calls it, and then its LDS has
/// no address. The back end would trap there too, but with a warning that users cannot act on.
Error trapOnUnplacedLds(Module &slice, const Functions &reachedByKernels) {
  for (GlobalVariable *variable : ldsVariables(slice)) {
    if (variable->isAbsoluteSymbolRef())
      continue;
    for (llvm::Use &use : make_early_inc_range(variable->uses())) {
      auto *user = dyn_cast<Instruction>(use.getUser());
      if (!user || isKernel(*user->getFunction()))
        continue;
      if (reachedByKernels.contains(user->getFunction()))
        return failure("the LDS variable " + demangled(variable->getName()) + " in " +
                       demangled(user->getFunction()->getName()) + " got no address" +
                       (variable->hasInitializer() && !isa<UndefValue>(variable->getInitializer())
                            ? ", as it has an initial value"
                            : ""));
      if (auto *phi = dyn_cast<PHINode>(user))
        user = phi->getIncomingBlock(use)->getTerminator();
      IRBuilder<>(user).CreateIntrinsic(Intrinsic::trap, {}, ArrayRef<Value *>());
      use.set(PoisonValue::get(variable->getType()));
    }
  }
  return Error::success();
}

} // namespace

void alignFixedLds(const Job &job, Module &slice) {
  bool pins = job.settings.selection().has(workarounds::Id::LdsAlignment);
  for (const FixedLds &entry : job.directives.fixedLds)
    if (GlobalVariable *variable = slice.getNamedGlobal(entry.name)) {
      variable->setAlignment(Align(entry.alignment));
      if (pins)
        workarounds::pinLdsAlignment(*variable);
    }
}

Error lowerLds(const Job &job, TargetMachine &machine, Module &slice,
               MutableArrayRef<KernelFacts> kernels) {
  const Directives &directives = job.directives;
  workarounds::Selection selection = job.settings.selection();
  if (ldsVariables(slice).empty() && !directives.reservedLds)
    return Error::success();

  // The pass leaves constants alone.
  SmallVector<std::pair<GlobalVariable *, uint32_t>> fixed;
  for (const FixedLds &entry : directives.fixedLds)
    if (GlobalVariable *variable = slice.getNamedGlobal(entry.name)) {
      variable->setConstant(true);
      fixed.emplace_back(variable, entry.address);
    }
  Functions pointedTo = findIndirectCallees(directives, slice);
  GlobalVariable *addresses = takeAddresses(pointedTo, slice);
  StringMap<KernelFacts *> factsByName;
  for (KernelFacts &facts : kernels)
    factsByName[facts.name] = &facts;
  std::vector<PlacementProbe> probes;
  SmallVector<Instruction *> addedCalls;
  Functions reachedByKernels;
  for (Function &kernel : make_filter_range(slice, isKernel)) {
    Functions reached;
    reached.insert(&kernel);
    if (addCallees(reached, pointedTo) && selection.has(workarounds::Id::LdsBehindPointers))
      addedCalls.push_back(workarounds::addIndirectCall(kernel));
    reachedByKernels.set_union(reached);
    if (KernelFacts *facts = factsByName.lookup(kernel.getName()))
      probes.emplace_back(kernel, reached, *facts);
  }
  if (Error error = runPasses(slice, &machine, "amdgpu-lower-module-lds"))
    return error;
  addresses->eraseFromParent();
  for (Instruction *call : addedCalls)
    call->eraseFromParent();
  for (Function &function : slice)
    function.removeDeadConstantUsers();
  if (Error error = workarounds::repairAfterLdsLowering(selection, slice))
    return error;

  SmallVector<GlobalVariable *> placed = ldsVariables(slice);
  erase_if(placed, [](GlobalVariable *variable) { return !variable->isAbsoluteSymbolRef(); });
  for (GlobalVariable *variable : placed)
    if (selection.has(workarounds::Id::LdsAlignment) &&
        (directives.reservedLds || addressOf(*variable) != 0))
      workarounds::pinPlacedLds(*variable, addressOf(*variable));
  if (directives.reservedLds)
    moveLayoutUp(slice, placed, directives.reservedLds);
  for (const PlacementProbe &probe : probes)
    probe.readAndRemove();
  for (auto [variable, address] : fixed) {
    variable->setConstant(false);
    variable->setLinkage(GlobalValue::InternalLinkage);
    setAddress(*variable, address);
  }
  return trapOnUnplacedLds(slice, reachedByKernels);
}

} // namespace offlink::device
