// The hardware gives a kernel its registers and stack at launch, for all that it may call. The back
// end adds these up within one object, and guesses for a call that leaves it. So the sums are
// made again here, over one graph of all objects:
//
//   function -> its direct callees
//   function with an indirect call -> the "pointers" vertex of its object
//   "pointers" -> functions whose address the object takes, and "escaped" if the slice may call
//   those "escaped" -> every escaped function, and every native one
//
// A pointer may also come from another image, so a kernel that reaches "escaped" gets a dynamic
// stack.

#include "device/link/Budgets.h"

#include "common/Errors.h"
#include "common/abi/Amdgpu.h"
#include "common/abi/Hip.h"
#include "common/abi/KernelName.h"
#include "device/link/LinkImage.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace offlink::device {
namespace {

using Unbounded = BudgetCauses::Unbounded;

class MachineCallGraph {
public:
  MachineCallGraph(const CompiledImage &image, ArrayRef<FunctionUsage> native)
      : plan(*image.plan), slices(image.slices), hasNative(!native.empty()),
        escaped(addVertex({.dynamicStack = true, .guessed = true})) {
    for (const FunctionUsage &function : native) {
      uint32_t vertex = byLinkName[function.name] = addFunction(function);
      own[vertex].guessed = own[vertex].reachesNative = true;
      own[vertex].causes.unbounded = Unbounded::UnknownCode;
      kernels.push_back(function.name);
      successors[vertex].push_back(escaped);
      successors[escaped].push_back(vertex);
    }
    for (auto [slice, compiled] : zip(plan.slices, slices))
      addFunctions(slice, compiled.result);
    for (NodeId id : plan.sharing.escapedFunctions)
      if (auto found = byLinkName.find(nameOf(id)); found != byLinkName.end()) {
        successors[escaped].push_back(found->second);
        escapedNodes[found->second] = id;
      }
  }

  Error addCalls() {
    for (auto [slice, compiled, local] : zip(plan.slices, slices, locals))
      if (Error error = addCalls(slice, compiled.result, local))
        return error;
    return Error::success();
  }

  StringMap<Budget> sumUp() const {
    Components components = findComponents(successors);
    std::vector<Budget> totals(components.bottomUp.size());
    for (auto [component, members] : enumerate(components.bottomUp)) {
      Budget &total = totals[component];
      uint64_t frames = 0;
      for (uint32_t vertex : members) {
        frames += own[vertex].stackBytes;
        include(total, own[vertex]);
        for (uint32_t callee : successors[vertex]) {
          uint32_t below = components.of[callee];
          total.dynamicStack |= below == component;
          if (below == component && !own[vertex].causes.largestFrame.empty())
            blame(total, Unbounded::Recursion, own[vertex].causes.largestFrame);
          total.stackBytes = std::max(total.stackBytes, totals[below].stackBytes);
          include(total, totals[below]);
        }
      }
      total.stackBytes += frames;
    }
    RegisterCounts behindAnyPointer;
    for (uint32_t callee : addressTaken)
      behindAnyPointer.include(totals[components.of[callee]].registers);
    StringMap<Budget> budgets;
    for (StringRef kernel : kernels) {
      uint32_t vertex = byLinkName.lookup(kernel);
      Budget &budget = budgets[kernel] = totals[components.of[vertex]];
      if (plan.request().compile.optLevel == 0 && budget.callsPointer) {
        // The verifier loses track of addresses in unoptimised code, where registers matter little.
        budget.registers.include(behindAnyPointer);
        budget.guessed = true;
        budget.dynamicStack |= plan.wholeImage;
      }
      countCalleeSpills(vertex, budget.causes,
                        [&](uint32_t callee) { return totals[components.of[callee]].spills; });
      // Going round every recursion once is generous, and must not cost more than a runtime gives.
      if (budget.dynamicStack && budget.stackBytes > hip::mostDynamicStackBytes)
        budget.stackBytes = std::max<uint64_t>(hip::mostDynamicStackBytes, deepestPathFrom(vertex));
    }
    return budgets;
  }

private:
  void countCalleeSpills(uint32_t kernel, BudgetCauses &causes,
                         function_ref<bool(uint32_t)> leadsToSpills) const {
    SetVector<uint32_t> reached;
    reached.insert(kernel);
    for (size_t next = 0; next < reached.size(); ++next)
      for (uint32_t callee : successors[reached[next]])
        if (leadsToSpills(callee))
          reached.insert(callee);
    for (uint32_t callee : drop_begin(reached)) {
      const BudgetCauses &function = own[callee].causes;
      causes.calleeSpills += function.frameContents.spills;
      if (function.frameContents.spills > causes.mostSpillsFrame.spills) {
        causes.mostSpills = function.largestFrame;
        causes.mostSpillsFrame = function.frameContents;
      }
    }
  }

  /// The stack of the deepest path that a depth-first walk finds, ignoring calls back into a path.
  uint64_t deepestPathFrom(uint32_t start) const {
    DenseMap<uint32_t, uint64_t> depth = {{start, 0}};
    std::vector<std::pair<uint32_t, size_t>> path = {{start, 0}};
    while (!path.empty()) {
      auto [vertex, next] = path.back();
      if (next < successors[vertex].size()) {
        ++path.back().second;
        if (uint32_t callee = successors[vertex][next]; depth.try_emplace(callee, 0).second)
          path.emplace_back(callee, 0);
        continue;
      }
      uint64_t below = 0;
      for (uint32_t callee : successors[vertex])
        below = std::max(below, depth.lookup(callee));
      depth[vertex] = own[vertex].stackBytes + below;
      path.pop_back();
    }
    return depth.lookup(start);
  }

  static void include(Budget &total, const Budget &part) {
    total.registers.include(part.registers);
    total.dynamicStack |= part.dynamicStack;
    total.guessed |= part.guessed;
    total.callsPointer |= part.callsPointer;
    total.spills |= part.spills;
    total.reachesNative |= part.reachesNative;
    if (part.mostVectorRegisters > total.mostVectorRegisters) {
      total.mostVectorRegisters = part.mostVectorRegisters;
      total.causes.mostRegisters = part.causes.mostRegisters;
    }
    if (part.causes.frameBytes > total.causes.frameBytes) {
      total.causes.frameBytes = part.causes.frameBytes;
      total.causes.largestFrame = part.causes.largestFrame;
      total.causes.frameContents = part.causes.frameContents;
    }
    blame(total, part.causes.unbounded, part.causes.unboundedIn);
  }

  static void blame(Budget &budget, Unbounded cause, StringRef function) {
    if (budget.causes.unbounded != Unbounded::No)
      return;
    budget.causes.unbounded = cause;
    budget.causes.unboundedIn = function;
  }

  StringRef nameOf(NodeId id) const { return plan.linkName(id); }

  uint32_t addVertex(const Budget &budget) {
    own.push_back(budget);
    successors.emplace_back();
    return own.size() - 1;
  }

  uint32_t addFunction(const FunctionUsage &function) {
    Budget budget{function.allocated, function.frameBytes, function.dynamicFrame};
    budget.registers.include(function.decoded);
    budget.callsPointer = function.callsIndirectly;
    if (function.addressTaken)
      addressTaken.push_back(own.size());
    budget.causes = {function.name, function.name, function.frameBytes, function.frameContents};
    budget.spills = function.frameContents.spills != 0;
    budget.mostVectorRegisters = budget.registers.vgprs + budget.registers.agprs;
    if (function.dynamicFrame)
      blame(budget, Unbounded::VariableArray, function.name);
    return addVertex(budget);
  }

  void addFunctions(const Slice &slice, const JobResult &result) {
    StringMap<uint32_t> &local = locals.emplace_back();
    for (const FunctionUsage &function : result.functions)
      local[function.name] = addFunction(function);
    auto publish = [&](StringRef name) {
      if (auto found = local.find(name); found != local.end())
        byLinkName[name] = found->second;
    };
    for (NodeId id : slice.defined)
      publish(nameOf(id));
    for (const FunctionUsage &function : result.functions) {
      if (function.isKernel) {
        publish(function.name);
        kernels.push_back(function.name);
      }
      // A whole image gives its escaped functions no names.
      if (plan.wholeImage && function.addressTaken)
        successors[escaped].push_back(local.lookup(function.name));
    }
  }

  Error addCalls(const Slice &slice, const JobResult &result, const StringMap<uint32_t> &local) {
    // The back end's sums for a whole image are right, unless native code joins it.
    bool reachesOtherObjects = slice.callsEscaped && (!plan.wholeImage || hasNative);
    bool calleeCallsEscaped =
        any_of(slice.sharedCallees, [&](NodeId id) { return plan.sharing[id].callsEscaped; });
    uint32_t pointers = addVertex({});
    if (reachesOtherObjects)
      successors[pointers].push_back(escaped);
    for (StringRef name : result.addressedElsewhere)
      if (auto found = byLinkName.find(name);
          found != byLinkName.end() && !escapedNodes.contains(found->second)) {
        successors[pointers].push_back(found->second);
        own[pointers].guessed = true;
      }

    for (const FunctionUsage &function : result.functions) {
      uint32_t caller = local.lookup(function.name);
      if (function.addressTaken)
        successors[pointers].push_back(caller);
      // No analysis of the image could tell that a shared callee never gets this object's
      // addresses.
      if (function.callsIndirectly || (function.isKernel && calleeCallsEscaped))
        successors[caller].push_back(pointers);
      if (function.callsIndirectly && slice.callsEscaped)
        blame(own[caller], Unbounded::PointerCall, function.name);
      // It calls only this object's constructors, which the back end cannot know.
      if (function.isKernel && !hasNative && is_contained(amdgpu::startupKernels, function.name))
        own[caller].guessed = true;
      for (StringRef name : function.callees) {
        if (auto inside = local.find(name); inside != local.end()) {
          successors[caller].push_back(inside->second);
          continue;
        }
        auto outside = byLinkName.find(name);
        if (outside == byLinkName.end()) {
          // It is weak and undefined, or comes from the device linker's own arguments.
          own[caller].dynamicStack = own[caller].reachesNative = true;
          blame(own[caller], Unbounded::UnknownCode, name);
          continue;
        }
        if (Error error = checkPlanned(slice, outside->second))
          return error;
        successors[caller].push_back(outside->second);
        own[caller].guessed = true;
      }
    }
    return Error::success();
  }

  /// Folding a table can turn an address into a call. The callee's LDS is laid out only if the
  /// plan allowed for that call.
  Error checkPlanned(const Slice &slice, uint32_t callee) const {
    auto found = escapedNodes.find(callee);
    if (found == escapedNodes.end() || is_contained(slice.sharedCallees, found->second))
      return Error::success();
    if (!slice.hasKernels || (slice.callsEscaped && !plan.sharing[found->second].kernelBound))
      return Error::success();
    return make_error<LinkError>(nameSlice(plan, slice) + " calls " +
                                     demangled(nameOf(found->second)) + ", which was not planned",
                                 slice.defined);
  }

  const Plan &plan;
  ArrayRef<CompiledSlice> slices;
  bool hasNative;
  /// By vertex.
  std::vector<Budget> own;
  Graph successors;
  uint32_t escaped;
  std::vector<uint32_t> addressTaken;
  /// Any native function may be one.
  std::vector<StringRef> kernels;
  StringMap<uint32_t> byLinkName;
  std::vector<StringMap<uint32_t>> locals;
  DenseMap<uint32_t, NodeId> escapedNodes;
};

} // namespace

Expected<StringMap<Budget>> computeBudgets(const CompiledImage &image,
                                           ArrayRef<FunctionUsage> native) {
  MachineCallGraph graph(image, native);
  if (Error error = graph.addCalls())
    return error;
  return graph.sumUp();
}

} // namespace offlink::device
