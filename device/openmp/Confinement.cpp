// OpenMPOpt's Attributor replaces loads by the values that it believes were stored, and deletes the
// stores. It needs that for the runtime's state. For users' data it has often been wrong: about
// offsets that a select chooses, pointers that functions return, and stores by other threads. The
// ordinary passes do the same work soundly, so while OpenMPOpt runs, the address of each of the
// user's loads passes through a screen: a call that it cannot see into.
//
// The size of a recursive function's globalized variable is screened too, or the variable would get
// one place in LDS for all depths.
//
// On AMDGPU's stack and in LDS, 0 is a valid address and null is -1. The Attributor takes a cast of
// null for 0, so it is shown the number instead.

#include "device/openmp/Confinement.h"

#include "common/LlvmRelease.h"
#include "common/abi/OpenMP.h"
#include "common/abi/Processor.h"
#include "device/openmp/Deglobalize.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/ModRef.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace offlink::device {
namespace {

constexpr StringLiteral runtimeMark = "offlink-openmp-runtime";

/// Whether OpenMPOpt may move something of the function's from a heap to the stack.
bool allocates(Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    return callee && (isNoAliasCall(call) || callee->getName() == openmp::allocateShared);
  });
}

/// OpenMPOpt may replace a local function's pointer parameter by the variable that all callers
/// pass. If the function still claimed to touch only its arguments, its calls would then seem dead.
void withdrawArgumentMemory(Function &function) {
  MemoryEffects effects = function.getMemoryEffects();
  ModRefInfo throughArguments = effects.getModRef(IRMemLocation::ArgMem);
  if (!function.hasLocalLinkage() || !isModSet(throughArguments))
    return;
  function.setMemoryEffects(effects | MemoryEffects(throughArguments));
  for (User *user : function.users())
    if (auto *call = dyn_cast<CallBase>(user); call && call->getCalledFunction() == &function)
      call->removeFnAttr(Attribute::Memory);
}

/// A function that stands for its argument. It claims to read what a pointer points to, so that the
/// stores there stay, and not to keep the pointer, so that the object may still move to the stack.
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

/// Null once the optimiser has folded its parameter away, as OpenMPOpt then no longer knows it.
Function *findAllocator(Module &slice) {
  Function *allocate = slice.getFunction(openmp::allocateShared);
  return allocate && allocate->arg_size() == 1 ? allocate : nullptr;
}

/// With the padding that its alignment may cost. Zero if the variable is not in LDS.
uint64_t ldsBytesOf(const GlobalVariable &variable) {
  if (variable.getAddressSpace() != AMDGPUAS::LOCAL_ADDRESS || variable.use_empty())
    return 0;
  const DataLayout &layout = variable.getParent()->getDataLayout();
  return layout.getTypeAllocSize(variable.getValueType()) +
         layout.getPreferredAlign(&variable).value();
}

bool isDynamicLds(const GlobalVariable &variable) {
  return variable.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS && variable.isDeclaration() &&
         !variable.use_empty();
}

/// Null as clang spells it in each address space where it is -1, and that number.
SmallVector<std::pair<Constant *, Constant *>> nonzeroNulls(Module &slice) {
  SmallVector<std::pair<Constant *, Constant *>> nulls;
  LLVMContext &context = slice.getContext();
  if (Triple(slice.getTargetTriple()).isAMDGCN())
    for (unsigned space : {AMDGPUAS::LOCAL_ADDRESS, AMDGPUAS::PRIVATE_ADDRESS}) {
      Type *pointer = PointerType::get(context, space);
      nulls.emplace_back(
          ConstantExpr::getAddrSpaceCast(Constant::getNullValue(PointerType::get(context, 0)),
                                         pointer),
          ConstantExpr::getIntToPtr(Constant::getAllOnesValue(Type::getInt32Ty(context)), pointer));
    }
  return nulls;
}

} // namespace

void markAsRuntime(Module &runtime) {
  for (Function &function : runtime)
    if (!function.isDeclaration())
      function.addFnAttr(runtimeMark);
  for (GlobalVariable &variable : runtime.globals())
    variable.addAttribute(runtimeMark);
}

bool isMarkedAsRuntime(const Function &function) { return function.hasFnAttribute(runtimeMark); }

SmallVector<CallInst *> findRuntimeCalls(Function &function,
                                         std::optional<openmp::EntryPoint::Property> property) {
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !isMarkedAsRuntime(*callee))
      continue;
    const auto *entry = openmp::EntryPoint::find(callee->getName());
    if (!property || (entry && entry->is(*property)))
      calls.push_back(call);
  }
  return calls;
}

bool usesOpenMPRuntime(const Module &slice) {
  return any_of(slice, [](const Function &function) {
    return isMarkedAsRuntime(function) || function.hasFnAttribute(openmp::kernelAttribute) ||
           function.getName().starts_with(openmp::entryPointPrefix);
  });
}

Confinement::Confinement(Module &slice, bool acrossFunctions)
    : slice(slice), isRuntimeMarked(any_of(slice.globals(),
                                           [](const GlobalVariable &variable) {
                                             return variable.hasAttribute(runtimeMark);
                                           })),
      guards(slice) {
  if (acrossFunctions)
    obstacles.emplace(slice);
  hideRecursiveAllocations();
  hideLargeAllocations();
  for (auto [cast, number] : nonzeroNulls(slice))
    cast->replaceAllUsesWith(number);
  for (Function &function : slice)
    if (!isMarkedAsRuntime(function) && !openmp::EntryPoint::find(function.getName())) {
      if (allocates(function))
        withdrawTailCalls(function);
      if (acrossFunctions)
        withdrawArgumentMemory(function);
      hideLoads(function);
    }
}

Confinement::~Confinement() {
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
  for (auto [cast, number] : nonzeroNulls(slice))
    number->replaceAllUsesWith(cast);
  obstacles.reset();
  guards.repair();
}

bool Confinement::isRuntimeState(const GlobalVariable &variable) const {
  // Where clang has merged the runtime into the user's file, all LDS may be its state.
  if (!isRuntimeMarked && variable.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS)
    return true;
  StringRef kernel = variable.getName();
  if (kernel.consume_back(openmp::kernelEnvironmentSuffix) && slice.getFunction(kernel))
    return slice.getFunction(kernel)->hasFnAttribute(openmp::kernelAttribute);
  return variable.hasAttribute(runtimeMark);
}

/// The runtime's functions are inlined into the user's, so its loads are told by their
/// addresses.
bool Confinement::isInRuntimeState(const Value *address, unsigned loadsToFollow) const {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(address, objects);
  return any_of(objects, [&](const Value *object) {
    if (const auto *load = dyn_cast<LoadInst>(object))
      return loadsToFollow > 0 && isInRuntimeState(load->getPointerOperand(), loadsToFollow - 1);
    const auto *variable = dyn_cast<GlobalVariable>(object);
    // The runtime's settings are single constants, which no analysis can misread.
    return variable && (isRuntimeState(*variable) ||
                        (variable->isConstant() && variable->getValueType()->isIntegerTy()));
  });
}

void Confinement::hideLoads(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (auto *load = dyn_cast<LoadInst>(&instruction);
        load && !isInRuntimeState(load->getPointerOperand(), /*loadsToFollow=*/2))
      hideOperand(load->getOperandUse(LoadInst::getPointerOperandIndex()));
}

void Confinement::hideRecursiveAllocations() {
  const Function *allocate = findAllocator(slice);
  if (!allocate || allocate->use_empty())
    return;
  SmallVector<CallBase *> allocations;
  {
    CallGraph graph(slice);
    for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component)
      if (component.hasCycle())
        for (const CallGraphNode *caller : *component)
          for (const auto &[call, callee] : *caller)
            if (call && callee->getFunction() == allocate)
              allocations.push_back(cast<CallBase>(*call));
  }
  for (CallBase *allocation : allocations)
    hideOperand(allocation->getArgOperandUse(0));
}

/// OpenMPOpt moves a kernel's globalized variables to LDS whether or not they fit.
void Confinement::hideLargeAllocations() {
  auto kernels = make_filter_range(slice, [](const Function &function) {
    return function.hasFnAttribute(openmp::kernelAttribute);
  });
  Function *allocate = findAllocator(slice);
  if (!allocate || kernels.empty())
    return;
  const Processor *processor =
      Processor::find(kernels.begin()->getFnAttribute("target-cpu").getValueAsString());
  if (!processor)
    return;
  // The variables of several kernels do not add up, but each may have all of the runtime's.
  bool isAlone = hasSingleElement(kernels);
  uint64_t room = processor->ldsBytes;
  for (const GlobalVariable &variable : slice.globals())
    if (isAlone || variable.hasAttribute(runtimeMark))
      room -= std::min(room, ldsBytesOf(variable));
  // A launch may take all the rest, so the variables get no more than the heap's own stack would.
  if (any_of(slice.globals(), isDynamicLds))
    room = std::min(room, openmp::heapLdsBytes);
  for (User *user : to_vector(allocate->users()))
    if (auto *call = dyn_cast<CallBase>(user); call && isa<ConstantInt>(call->getArgOperand(0))) {
      uint64_t bytes = cast<ConstantInt>(call->getArgOperand(0))->getLimitedValue();
      if (bytes > room)
        hideOperand(call->getArgOperandUse(0));
      else if (isAlone)
        room -= bytes;
    }
}

void Confinement::hideOperand(llvm::Use &operand) {
  Function *&screen = screens[operand->getType()];
  if (!screen)
    screen = declareScreen(slice, operand->getType());
  auto *user = cast<Instruction>(operand.getUser());
  CallInst *call = CallInst::Create(screen, {operand.get()}, "", user->getIterator());
  call->setDebugLoc(user->getDebugLoc());
  operand.set(call);
}

} // namespace offlink::device
