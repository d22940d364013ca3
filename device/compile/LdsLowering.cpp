// LLVM lays out each kernel's LDS from address 0, and refuses a module in which only some
// variables have an address. So the fixed variables are hidden from it, and its layout is then
// moved up, past the block that the kernel leaves to them:
//
//   0                reservedLds
//   | fixed variables | padding | LLVM's layout | dynamic LDS

#include "device/compile/LdsLowering.h"

#include "device/compile/Optimize.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace offlink::device {
namespace {

constexpr unsigned ldsAddressSpace = 3;
constexpr StringLiteral sizeAttribute = "amdgpu-lds-size";

bool isKernel(const Function &function) {
  return function.getCallingConv() == CallingConv::AMDGPU_KERNEL && !function.isDeclaration();
}

SmallVector<GlobalVariable *> ldsVariables(Module &slice) {
  SmallVector<GlobalVariable *> variables;
  for (GlobalVariable &variable : slice.globals())
    if (variable.getAddressSpace() == ldsAddressSpace)
      variables.push_back(&variable);
  return variables;
}

void setAddress(GlobalVariable &variable, uint64_t address) {
  auto bound = [&](uint64_t value) {
    return ConstantAsMetadata::get(
        ConstantInt::get(Type::getInt32Ty(variable.getContext()), value));
  };
  variable.setMetadata(LLVMContext::MD_absolute_symbol,
                       MDNode::get(variable.getContext(), {bound(address), bound(address + 1)}));
}

/// For an indirect call, LLVM counts the LDS of functions whose address is taken in this module.
/// It knows of no address taken in another slice, and on 19 it forgets those functions' callees.
GlobalVariable *takeAddressesOfIndirectCallees(const Directives &directives, Module &slice) {
  SetVector<Constant *> reached;
  for (StringRef name : directives.escaped)
    if (Function *function = slice.getFunction(name))
      reached.insert(function);
  for (Function &function : slice)
    if (!isKernel(function) && function.hasAddressTaken())
      reached.insert(&function);
  for (size_t next = 0; next < reached.size(); ++next)
    for (Instruction &instruction : instructions(*cast<Function>(reached[next])))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        if (Function *callee = call->getCalledFunction(); callee && !callee->isDeclaration())
          reached.insert(callee);
  Constant *table = ConstantStruct::getAnon(slice.getContext(), reached.getArrayRef());
  return new GlobalVariable(slice, table->getType(), true, GlobalValue::PrivateLinkage, table);
}

/// Tells the pass that moves allocas to LDS how much of it is gone.
void markReserved(Function &kernel, uint64_t bytes) {
  IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Type *type = ArrayType::get(builder.getInt8Ty(), bytes);
  auto *block = new GlobalVariable(*kernel.getParent(), type, false, GlobalValue::InternalLinkage,
                                   PoisonValue::get(type), "offlink.fixed.lds", nullptr,
                                   GlobalValue::NotThreadLocal, ldsAddressSpace);
  setAddress(*block, 0);
  CallInst *nothing = builder.CreateIntrinsic(Intrinsic::donothing, {}, ArrayRef<Value *>());
  builder.CreateCall(nothing->getCalledFunction(), {},
                     {OperandBundleDef("ExplicitUse", ArrayRef<Value *>(block))});
  nothing->eraseFromParent();
}

void moveLayoutUp(Module &slice, uint64_t reserved) {
  const DataLayout &layout = slice.getDataLayout();
  SmallVector<GlobalVariable *> placed = ldsVariables(slice);
  erase_if(placed, [](GlobalVariable *variable) { return !variable->isAbsoluteSymbolRef(); });
  uint64_t offset = reserved;
  for (GlobalVariable *variable : placed)
    offset = alignTo(
        offset, layout.getValueOrABITypeAlignment(variable->getAlign(), variable->getValueType()));
  for (GlobalVariable *variable : placed)
    setAddress(*variable, variable->getAbsoluteSymbolRange()->getLower().getZExtValue() + offset);

  for (Function &kernel : make_filter_range(slice, isKernel)) {
    // It is "size", or "size,size" when dynamic LDS follows.
    SmallVector<std::string, 2> sizes;
    for (StringRef text : split(kernel.getFnAttribute(sizeAttribute).getValueAsString(), ','))
      if (uint64_t size = 0; to_integer(text, size))
        sizes.push_back(utostr(size + offset));
    kernel.addFnAttr(sizeAttribute, sizes.empty() ? utostr(reserved) : join(sizes, ","));
    markReserved(kernel, reserved);
  }
}

/// An exported function is emitted even if no kernel of its slice calls it, and then its LDS has
/// no address. The back end would trap there too, but with a warning that users cannot act on.
void trapOnUnplacedLds(Module &slice) {
  for (GlobalVariable *variable : ldsVariables(slice)) {
    if (variable->isAbsoluteSymbolRef())
      continue;
    for (llvm::Use &use : make_early_inc_range(variable->uses())) {
      auto *user = dyn_cast<Instruction>(use.getUser());
      if (!user || isKernel(*user->getFunction()))
        continue;
      if (auto *phi = dyn_cast<PHINode>(user))
        user = phi->getIncomingBlock(use)->getTerminator();
      IRBuilder<>(user).CreateIntrinsic(Intrinsic::trap, {}, ArrayRef<Value *>());
      use.set(PoisonValue::get(variable->getType()));
    }
  }
}

} // namespace

Error lowerLds(const Directives &directives, TargetMachine &machine, Module &slice) {
  if (ldsVariables(slice).empty() && !directives.reservedLds)
    return Error::success();

  // The pass leaves constants alone.
  SmallVector<std::pair<GlobalVariable *, uint32_t>> fixed;
  for (const FixedLds &entry : directives.fixedLds)
    if (GlobalVariable *variable = slice.getNamedGlobal(entry.name)) {
      variable->setConstant(true);
      fixed.emplace_back(variable, entry.address);
    }
  GlobalVariable *addresses = takeAddressesOfIndirectCallees(directives, slice);
  if (Error error = runPasses(slice, machine, "amdgpu-lower-module-lds"))
    return error;
  addresses->eraseFromParent();
  for (Function &function : slice)
    function.removeDeadConstantUsers();

  if (directives.reservedLds)
    moveLayoutUp(slice, directives.reservedLds);
  for (auto [variable, address] : fixed) {
    variable->setConstant(false);
    variable->setLinkage(GlobalValue::InternalLinkage);
    setAddress(*variable, address);
  }
  trapOnUnplacedLds(slice);
  return Error::success();
}

} // namespace offlink::device
