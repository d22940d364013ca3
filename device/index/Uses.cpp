// An address escapes unless each use of it is one of these:
//
//   offset, cast, select or phi   They only pass it on, and each use of their result is judged too.
//   call                          The callee never learns the address by which it was called.
//   test against null             Every copy gives the same answer.
//   load or memcpy from it        It shows what a variable holds, but not where.
//   callback for OpenMP           The runtime only calls it, and only within the same kernel.
//   source location for OpenMP    The runtime only prints it.
//
// A function whose address stands in a variable escapes, unless every read of that variable loads
// a pointer that is only called or tested against null.

#include "device/index/Uses.h"

#include "common/abi/OpenMP.h"
#include "common/ir/OpenMPKernel.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/KnownBits.h"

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

const openmp::EntryPoint *entryPointCalledBy(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  return callee ? openmp::EntryPoint::find(callee->getName()) : nullptr;
}

/// What the OpenMP runtime would do with the argument.
Use classifyArgument(const CallBase &call, const llvm::Use &use, bool isVariable) {
  using enum openmp::EntryPoint::Property;
  const openmp::EntryPoint *entry = call.isArgOperand(&use) ? entryPointCalledBy(call) : nullptr;
  if (!entry)
    return Use::Address;
  unsigned parameter = call.getArgOperandNo(&use);
  if (isVariable)
    return parameter == 0 && entry->is(TakesLocation) ? Use::Location : Use::Address;
  if (!entry->takesCallback(parameter))
    return Use::Address;
  return entry->is(Forks) ? Use::Region : Use::Callback;
}

Use classifyAccess(const llvm::Use &use) {
  if (const auto *load = dyn_cast<LoadInst>(use.getUser()))
    return load->getType()->isPointerTy() && all_of(load->uses(), isOnlyCalled) ? Use::ReadCallee
                                                                                : Use::Read;
  const auto *copy = dyn_cast<MemTransferInst>(use.getUser());
  return copy && &use == &copy->getRawSourceUse() ? Use::Read : Use::Address;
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
        addUses(use, *global);
      else
        addAddressesIn(constant);
    }
    if (const auto *call = dyn_cast<CallBase>(&instruction); call && !call->isInlineAsm())
      addCallTargets(*call);
  }

private:
  void addUses(const llvm::Use &first, const GlobalValue &target) {
    bool isVariable = isa_and_nonnull<GlobalVariable>(target.getAliaseeObject());
    auto addPrivateUse = [&](const llvm::Use &last) {
      const auto *call = dyn_cast<CallBase>(last.getUser());
      if (Use use = call ? classifyArgument(*call, last, isVariable) : Use::Address;
          use != Use::Address && numbers.contains(&target)) {
        symbol.handovers.push_back(
            {{numbers.lookup(&target), use}, numbers.lookup(call->getCalledFunction())});
        return true;
      }
      Use use = isVariable                ? classifyAccess(last)
                : !isCallOrNullTest(last) ? Use::Address
                : call && &last == &first ? Use::Call
                                          : Use::Callback;
      add(&target, use);
      return use != Use::Address;
    };
    if (!allFinalUses(first, addPrivateUse))
      add(&target, Use::Address);
  }

  void addRuntimeCall(const CallBase &call, const openmp::EntryPoint &entry) {
    // The runtime's call of a callback counts as this function's.
    for (const llvm::Use &argument : call.args())
      if (entry.takesCallback(argument.getOperandNo())) {
        SmallVector<const Value *> sources;
        getUnderlyingObjects(argument, sources);
        for (const Value *source : sources)
          symbol.callsUnknown |= !isa<Function, ConstantPointerNull>(source);
      }
    if (entry.is(openmp::EntryPoint::Forks)) {
      addSelector(call, openmp::forkIfClause);
      addSelector(call, openmp::forkThreadCount);
    } else if (entry.is(openmp::EntryPoint::StartsStaticLoop)) {
      addSelector(call, openmp::loopSchedule);
    } else if (entry.is(openmp::EntryPoint::MakesTask)) {
      // The function that destroys a task's copies reaches the runtime through memory.
      symbol.callsUnknown |= mayHaveDestructors(call);
    }
  }

  static bool mayHaveDestructors(const CallBase &allocation) {
    if (allocation.arg_size() <= openmp::taskFlags)
      return true;
    KnownBits flags = computeKnownBits(allocation.getArgOperand(openmp::taskFlags),
                                       allocation.getModule()->getDataLayout());
    return !(flags.Zero.getLimitedValue() & openmp::taskHasDestructors);
  }

  /// Then `num_threads` changes nothing. An SPMD kernel has no code that could lower the default.
  static bool fillsWorkGroup(const CallBase &fork, const ConstantInt &threads) {
    const Function &kernel = *fork.getCaller();
    int64_t limit = threadLimitOf(kernel);
    return isSpmdKernel(kernel) && limit > 0 && threads.getSExtValue() >= limit;
  }

  void addSelector(const CallBase &call, unsigned parameter) {
    const auto *value = parameter < call.arg_size()
                            ? dyn_cast<ConstantInt>(call.getArgOperand(parameter))
                            : nullptr;
    if (value && parameter == openmp::forkThreadCount && fillsWorkGroup(call, *value))
      value = ConstantInt::getSigned(value->getIntegerType(), openmp::defaultThreadCount);
    // Slices share the runtime's pruning, and one for each number of threads would gain nothing.
    if (value && parameter == openmp::forkThreadCount &&
        value->getSExtValue() != openmp::defaultThreadCount)
      value = nullptr;
    symbol.selectors.push_back({numbers.lookup(call.getCalledFunction()), parameter,
                                value != nullptr, value ? value->getLimitedValue() : 0});
  }

  void addCallTargets(const CallBase &call) {
    if (const openmp::EntryPoint *entry = entryPointCalledBy(call))
      return addRuntimeCall(call, *entry);
    if (isa<Function>(call.getCalledOperand()))
      return;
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

  sort(symbol.edges);
  symbol.edges.erase(llvm::unique(symbol.edges), symbol.edges.end());
}

} // namespace offlink::device
