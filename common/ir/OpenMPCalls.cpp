#include "common/ir/OpenMPCalls.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Calls.h"
#include "common/ir/Captures.h"
#include "common/ir/RuntimeMark.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace offlink {
namespace {

/// An entry point calls its callbacks. Any other indirect call goes to one more node, the last,
/// which calls all other functions whose address is taken, here or in another slice.
Graph buildCallGraph(ArrayRef<Function *> functions) {
  DenseMap<const Value *, uint32_t> numbers;
  for (auto [number, function] : enumerate(functions))
    numbers[function] = number;
  Graph callees(functions.size() + 1);
  uint32_t pointers = functions.size();
  for (auto [number, function] : enumerate(functions)) {
    for (const llvm::Use &use : function->uses()) {
      const auto *call = dyn_cast<CallBase>(use.getUser());
      const Function *callee = call ? call->getCalledFunction() : nullptr;
      if (call && call->isCallee(&use))
        callees[numbers.lookup(call->getCaller())].push_back(number);
      else if (callee && openmp::EntryPoint::find(callee->getName()))
        callees[numbers.lookup(callee)].push_back(number);
      else
        callees[pointers].push_back(number);
    }
    if (!function->isDeclaration() && !function->hasLocalLinkage() &&
        !isMarkedAsRuntime(*function) && !function->hasFnAttribute(openmp::kernelAttribute))
      callees[pointers].push_back(number);
    if (!isMarkedAsRuntime(*function) && any_of(instructions(*function), isIndirectCall))
      callees[number].push_back(pointers);
  }
  return callees;
}

} // namespace

OpenMPCalls::OpenMPCalls(Module &slice)
    : functions(make_pointer_range(slice)), callees(buildCallGraph(functions)) {}

SetVector<Function *> OpenMPCalls::recursiveFunctions() const {
  SetVector<Function *> recursive;
  Components components = findComponents(callees);
  for (const std::vector<uint32_t> &cycle : components.bottomUp)
    for (uint32_t member : cycle)
      if (member < functions.size() && (cycle.size() > 1 || is_contained(callees[member], member)))
        recursive.insert(functions[member]);
  return recursive;
}

DenseSet<const Function *> OpenMPCalls::forkingFunctions() const {
  DenseSet<const Function *> forking;
  Components components = findComponents(callees);
  std::vector<bool> forks(components.bottomUp.size());
  for (auto [number, members] : enumerate(components.bottomUp)) {
    forks[number] = any_of(members, [&](uint32_t member) {
      return (member < functions.size() && isFork(functions[member]->getName())) ||
             any_of(callees[member],
                    [&](uint32_t callee) -> bool { return forks[components.of[callee]]; });
    });
    for (uint32_t member : members)
      if (forks[number] && member < functions.size())
        forking.insert(functions[member]);
  }
  return forking;
}

SmallVector<Function *> OpenMPCalls::indirectCallees() const {
  SetVector<Function *> found;
  for (uint32_t number : callees.back())
    found.insert(functions[number]);
  return found.takeVector();
}

bool OpenMPCalls::callsThroughPointer() const {
  return any_of(callees, [&](const auto &some) { return is_contained(some, functions.size()); });
}

SetVector<Function *> OpenMPCalls::follow(SetVector<uint32_t> reached) const {
  SetVector<Function *> found;
  for (size_t next = 0; next < reached.size(); ++next) {
    uint32_t number = reached[next];
    reached.insert(callees[number].begin(), callees[number].end());
    if (number < functions.size())
      found.insert(functions[number]);
  }
  return found;
}

SetVector<Function *> OpenMPCalls::reachedFrom(const SetVector<Function *> &starts) const {
  SetVector<uint32_t> numbers;
  for (auto [number, function] : enumerate(functions))
    if (starts.contains(function))
      numbers.insert(number);
  return follow(std::move(numbers));
}

bool OpenMPCalls::mayForkThroughPointer() const {
  return any_of(follow({callees.back().begin(), callees.back().end()}),
                [](const Function *function) { return isFork(function->getName()); });
}

} // namespace offlink
