// An address is harmless while all that happens to it is in sight: it is called, or loaded from,
// or handed to the OpenMP runtime. Any other use lets it escape.

#include "device/index/Uses.h"

#include "common/abi/OpenMP.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// Whether `accept` holds for each use that the pointer reaches through offsets, casts and choices.
bool allFinalUses(const llvm::Use &first, function_ref<bool(const llvm::Use &)> accept) {
  constexpr size_t mostSteps = 256;
  SmallVector<const llvm::Use *> pending{&first};
  SmallPtrSet<const User *, 8> seen;
  while (!pending.empty()) {
    const llvm::Use &use = *pending.pop_back_val();
    const User *user = use.getUser();
    if (!isa<GetElementPtrInst, AddrSpaceCastInst, SelectInst, PHINode>(user)) {
      if (!accept(use))
        return false;
    } else if (seen.insert(user).second) {
      if (seen.size() > mostSteps)
        return false;
      append_range(pending, make_pointer_range(user->uses()));
    }
  }
  return true;
}

bool isCallOrNullTest(const llvm::Use &use) {
  if (const auto *call = dyn_cast<CallBase>(use.getUser()))
    return call->isCallee(&use);
  const auto *test = dyn_cast<ICmpInst>(use.getUser());
  return test && isa<ConstantPointerNull>(test->getOperand(1));
}

bool isOnlyCalled(const llvm::Use &use) { return allFinalUses(use, isCallOrNullTest); }

/// The name of the OpenMP runtime function that `use` is an argument of, if any.
StringRef runtimeCallee(const llvm::Use &use) {
  const auto *call = dyn_cast<CallBase>(use.getUser());
  const Function *callee = call && call->isArgOperand(&use) ? call->getCalledFunction() : nullptr;
  return callee && callee->isDeclaration() &&
                 callee->getName().starts_with(openmp::entryPointPrefix)
             ? callee->getName()
             : "";
}

SmallVector<unsigned, 2> selectingParameters(StringRef callee) {
  if (openmp::isFork(callee))
    return {openmp::forkIfClause, openmp::forkCapturedCount};
  if (openmp::startsStaticLoop(callee))
    return {openmp::loopSchedule};
  return {};
}

bool isSourceLocation(const GlobalVariable &variable) {
  const auto *type = dyn_cast<StructType>(variable.getValueType());
  return type && type->hasName() && type->getName().starts_with("struct.ident_t");
}

bool leaksNoAddress(const llvm::Use &use, const GlobalVariable &variable) {
  bool mayHoldAddresses =
      !variable.hasDefinitiveInitializer() || variable.getInitializer()->needsRelocation();
  if (const auto *load = dyn_cast<LoadInst>(use.getUser())) {
    Type *type = load->getType();
    bool holdsNoAddress =
        type->isFPOrFPVectorTy() || (type->isIntegerTy() && type->getIntegerBitWidth() < 64);
    return !mayHoldAddresses || holdsNoAddress || all_of(load->uses(), isOnlyCalled);
  }
  if (const auto *copy = dyn_cast<MemTransferInst>(use.getUser()))
    return !mayHoldAddresses && &use == &copy->getRawSourceUse();
  return isSourceLocation(variable) && !runtimeCallee(use).empty();
}

Use classify(const llvm::Use &use, const GlobalValue &target) {
  const GlobalObject *object = target.getAliaseeObject();
  if (const auto *variable = dyn_cast_or_null<GlobalVariable>(object)) {
    auto harmless = [&](const llvm::Use &last) { return leaksNoAddress(last, *variable); };
    return allFinalUses(use, harmless) ? Use::Read : Use::Address;
  }
  const auto *call = dyn_cast<CallBase>(use.getUser());
  if (call && call->isCallee(&use))
    return Use::Call;
  if (StringRef callee = runtimeCallee(use); !callee.empty())
    return openmp::isFork(callee) ? Use::Region : Use::Callback;
  return isOnlyCalled(use) ? Use::Callback : Use::Address;
}

class UseRecorder {
public:
  UseRecorder(const SymbolNumbers &numbers, Symbol &symbol) : numbers(numbers), symbol(symbol) {}

  void add(const Value *target, Use use) {
    if (auto found = numbers.find(dyn_cast<GlobalValue>(target)); found != numbers.end())
      symbol.edges.push_back({found->second, use});
  }

  void addAddressesIn(const Constant *root) {
    SmallVector<const Constant *> pending{root};
    while (!pending.empty()) {
      const Constant *constant = pending.pop_back_val();
      if (isa<ConstantData>(constant) || !seen.insert(constant).second)
        continue;
      if (isa<GlobalValue>(constant))
        add(constant, Use::Address);
      else
        for (const Value *operand : constant->operands())
          if (const auto *part = dyn_cast<Constant>(operand))
            pending.push_back(part);
    }
  }

  void addInstruction(const Instruction &instruction) {
    for (const llvm::Use &use : instruction.operands()) {
      const auto *constant = dyn_cast<Constant>(use.get());
      if (!constant || isa<ConstantData>(constant))
        continue;
      const Value *base = constant;
      while (isa<AddrSpaceCastOperator>(base) ||
             (isa<GEPOperator>(base) && cast<GEPOperator>(base)->hasAllConstantIndices()))
        base = cast<User>(base)->getOperand(0);
      if (const auto *global = dyn_cast<GlobalValue>(base))
        add(global, classify(use, *global));
      else
        addAddressesIn(constant);
    }
    if (const auto *call = dyn_cast<CallBase>(&instruction); call && !call->isInlineAsm())
      addCallTargets(*call);
  }

private:
  void addSelectors(const CallBase &call) {
    const auto *callee = cast<Function>(call.getCalledOperand());
    // The runtime's call of a region counts as this function's.
    if (openmp::isFork(callee->getName()) && call.arg_size() > openmp::forkRegion)
      symbol.callsUnknown |=
          !isa<Function>(call.getArgOperand(openmp::forkRegion)->stripPointerCasts());
    for (unsigned parameter : selectingParameters(callee->getName())) {
      const auto *value = parameter < call.arg_size()
                              ? dyn_cast<ConstantInt>(call.getArgOperand(parameter))
                              : nullptr;
      symbol.selectors.push_back({numbers.lookup(callee), parameter, value != nullptr,
                                  value ? value->getLimitedValue() : 0});
    }
  }

  void addCallTargets(const CallBase &call) {
    if (isa<Function>(call.getCalledOperand()))
      return addSelectors(call);
    SmallVector<const Value *> sources, tables;
    getUnderlyingObjects(call.getCalledOperand(), sources);
    for (const Value *source : sources) {
      if (const auto *load = dyn_cast<LoadInst>(source))
        getUnderlyingObjects(load->getPointerOperand(), tables);
      else if (isa<Function>(source))
        add(source, Use::Callback);
      else if (!isa<ConstantPointerNull, UndefValue>(source) &&
               !isa<GlobalAlias>(call.getCalledOperand()))
        symbol.callsUnknown = true;
    }
    for (const Value *table : tables) {
      if (isa<GlobalVariable>(table))
        add(table, Use::CallThrough);
      else
        symbol.callsUnknown = true;
    }
  }

  const SymbolNumbers &numbers;
  Symbol &symbol;
  SmallPtrSet<const Constant *, 16> seen;
};

} // namespace

void recordUses(const GlobalValue &user, const SymbolNumbers &numbers, Symbol &symbol) {
  UseRecorder recorder(numbers, symbol);
  // An initializer, an aliasee, or a function's personality and prefix data.
  for (const Value *operand : user.operands())
    recorder.addAddressesIn(cast<Constant>(operand));
  if (const auto *function = dyn_cast<Function>(&user))
    for (const Instruction &instruction : instructions(*function))
      recorder.addInstruction(instruction);

  // The runtime only ever prints the text of a source location.
  if (const auto *variable = dyn_cast<GlobalVariable>(&user);
      variable &&
      (isSourceLocation(*variable) || user.getName().ends_with(openmp::kernelEnvironmentSuffix)))
    for (Edge &edge : symbol.edges)
      edge.use = Use::Read;

  sort(symbol.edges);
  symbol.edges.erase(llvm::unique(symbol.edges), symbol.edges.end());
}

} // namespace offlink::device
