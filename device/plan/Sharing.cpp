// Two questions decide where a function's code goes.
//
// Can its address escape? Then it has one definition, and every kernel that makes an indirect call
// which the index cannot follow may run it.
//
// Can it run in another object than its kernel? Registers and stack are budgeted after compiling,
// and static LDS gets fixed addresses before, so usually yes. It is kernel-bound if it reaches the
// OpenMP runtime, whose state OpenMPOpt rewrites per kernel; or dynamic LDS, whose address depends
// on the kernel; or code that may be legal only after its callers' arguments are folded into it.

#include "device/plan/Sharing.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offlink::device {
namespace {

class Analysis {
public:
  Analysis(const Program &program, const Thresholds &thresholds, const Constraints &constraints)
      : program(program), thresholds(thresholds), constraints(constraints), traits(result.traits) {
    traits.resize(program.nodes.size());
    for (auto [id, node] : enumerate(program.nodes))
      if (node.live)
        live.push_back(id);
  }

  Sharing run() && {
    findDefinedOnce();
    findCopiedConstants();
    findEscapes();
    findLdsPointers();
    buildCallGraph();
    propagateUpwards();
    findHeavyFunctions();
    propagateWorkGroupSizes();
    return std::move(result);
  }

private:
  bool isFunction(NodeId id) const {
    return program.nodes[id].live && program.symbol(id).kind == Kind::Function;
  }

  void findDefinedOnce() {
    for (NodeId id : live) {
      const Node &node = program.nodes[id];
      traits[id].definedOnce |= node.root;
      if (node.symbol->kind == Kind::Alias)
        traits[node.edges[0].target].definedOnce = true;
    }
  }

  void findCopiedConstants() {
    std::vector<bool> observed(program.nodes.size()), leaksContents(program.nodes.size());
    std::vector<uint64_t> users(program.nodes.size());
    for (NodeId id : live)
      for (Edge edge : program.nodes[id].edges) {
        observed[edge.target] = observed[edge.target] || edge.use == Use::Address;
        if (edge.use != Use::ReadCallee && edge.use != Use::CallThrough)
          leaksContents[edge.target] = true;
        traits[edge.target].addressTaken |= edge.use != Use::Call;
        users[edge.target] += edge.use == Use::CallThrough;
      }
    for (NodeId id : live) {
      const Symbol &symbol = program.symbol(id);
      if (symbol.kind != Kind::Variable || !symbol.constant || observed[id] ||
          traits[id].definedOnce || program.nodes[id].isEnvironment)
        continue;
      uint64_t entryWeight = 0;
      for (Edge edge : program.nodes[id].edges)
        entryWeight += isFunction(edge.target) ? program.symbol(edge.target).weight : 0;
      // A large table that many functions call through is better compiled once.
      traits[id].privateTable =
          entryWeight && !leaksContents[id] &&
          (users[id] < 2 || entryWeight * (users[id] - 1) < thresholds.affordableCopies);
      traits[id].copied =
          traits[id].privateTable || (!entryWeight && symbol.binding == Binding::Local &&
                                      symbol.weight <= thresholds.largestCopiedConstant);
    }
  }

  /// A table that holds an escaped function cannot stay private, and its other entries then escape.
  void findEscapes() {
    Graph tablesWith(program.nodes.size());
    std::vector<NodeId> pending;
    for (NodeId id : live) {
      if (!traits[id].privateTable)
        pending.push_back(id);
      else
        for (Edge edge : program.nodes[id].edges)
          tablesWith[edge.target].push_back(id);
    }
    while (!pending.empty()) {
      NodeId user = pending.back();
      pending.pop_back();
      for (Edge edge : program.nodes[user].edges) {
        if (edge.use != Use::Address || !isFunction(edge.target) || traits[edge.target].escaped)
          continue;
        traits[edge.target].escaped = traits[edge.target].definedOnce = true;
        for (NodeId table : tablesWith[edge.target])
          if (std::exchange(traits[table].privateTable, false)) {
            traits[table].copied = false;
            pending.push_back(table);
          }
      }
    }
    // Machine code from elsewhere can hold or call any function that it names.
    for (const Node &node : program.nodes)
      if (program.inputs[node.input].summary.native && isFunction(node.resolution))
        traits[node.resolution].escaped = traits[node.resolution].definedOnce = true;
    copy_if(live, std::back_inserter(result.escapedFunctions),
            [&](NodeId id) { return traits[id].escaped; });
  }

  /// An LDS address differs from kernel to kernel, so no constant that holds one can be defined for
  /// the image. Each slice gets a copy, which the optimiser has to fold away.
  void findLdsPointers() {
    Graph holders(program.nodes.size());
    std::vector<NodeId> pending;
    for (NodeId id : live) {
      if (program.symbol(id).kind == Kind::Lds)
        pending.push_back(id);
      else if (program.symbol(id).constant && !traits[id].definedOnce)
        for (Edge edge : program.nodes[id].edges)
          holders[edge.target].push_back(id);
    }
    for (size_t next = 0; next < pending.size(); ++next)
      for (NodeId holder : holders[pending[next]])
        if (!std::exchange(traits[holder].kernelBound, true)) {
          traits[holder].copied = true;
          pending.push_back(holder);
        }
  }

  void buildCallGraph() {
    bool canShare = program.request->target.budgetedProcessor() != nullptr;
    result.callees.resize(program.nodes.size());
    for (NodeId id : live) {
      const Node &node = program.nodes[id];
      if (!node.symbol->isCode() && !traits[id].privateTable)
        continue;
      traits[id].callsEscaped = node.callsUnknown;
      traits[id].kernelBound |= node.inRuntime || !canShare || node.symbol->needsKernel ||
                                (constraints.bindsEscaped && traits[id].escaped);
      traits[id].usesPrintf = !program.summaryOf(id).printfFormats.empty();
      for (Edge edge : node.edges)
        addEdge(id, edge);
      sort(result.callees[id]);
      result.callees[id].erase(llvm::unique(result.callees[id]), result.callees[id].end());
    }
    result.components = findComponents(result.callees);
  }

  void addEdge(NodeId id, Edge edge) {
    const Symbol &target = program.symbol(edge.target);
    bool byPointer = edge.use == Use::Callback || edge.use == Use::Region;
    if (target.kind == Kind::Lds) {
      traits[id].usesLds = true;
      traits[id].kernelBound |= target.isDynamicLds() || program.nodes[edge.target].inRuntime ||
                                constraints.movableLds.contains(edge.target);
    }
    // A reference to what nothing defines must be optimised away, and only a caller may allow that.
    traits[id].kernelBound |= target.binding == Binding::Undefined ||
                              (target.kind == Kind::Variable && traits[edge.target].kernelBound);
    bool isTable = traits[edge.target].privateTable;
    if (!isTable && (edge.use == Use::CallThrough || (byPointer && traits[edge.target].escaped)))
      traits[id].callsEscaped = true;
    else if (isTable ||
             (isFunction(edge.target) && (edge.use != Use::Address || traits[id].privateTable)))
      result.callees[id].push_back(edge.target);
    else if (target.isCode() && target.isDefined() && program.summaryOf(edge.target).native)
      traits[id].callsEscaped |= edge.use != Use::Address || traits[id].privateTable;
  }

  void propagateUpwards() {
    for (const std::vector<NodeId> &members : result.components.bottomUp)
      for (bool Traits::*flag :
           {&Traits::callsEscaped, &Traits::kernelBound, &Traits::usesLds, &Traits::usesPrintf}) {
        auto has = [&](NodeId id) { return traits[id].*flag; };
        if (any_of(members, [&](NodeId id) { return has(id) || any_of(result.callees[id], has); }))
          for (NodeId id : members)
            traits[id].*flag = true;
      }
    auto anyEscaped = [&](bool Traits::*flag) {
      return any_of(result.escapedFunctions, [&](NodeId id) { return traits[id].*flag; });
    };
    result.escapedIsKernelBound = anyEscaped(&Traits::kernelBound);
    bool escapedPrintf = anyEscaped(&Traits::usesPrintf);
    for (Traits &node : traits) {
      node.kernelBound |= node.callsEscaped && result.escapedIsKernelBound;
      node.usesPrintf |= node.callsEscaped && escapedPrintf;
    }
  }

  bool canBeShared(NodeId id) const {
    return isFunction(id) && !traits[id].kernelBound && !program.symbol(id).needsCallers &&
           !program.nodes[id].hasMismatchedCall;
  }

  /// By component: how many copies there would be if each caller had one. A caller that cannot be
  /// shared is itself copied, and counts once for each of its copies.
  std::vector<uint64_t> countCopies() const {
    const Components &components = result.components;
    std::vector<uint64_t> copies(components.bottomUp.size());
    for (size_t component = copies.size(); component-- > 0;) {
      const std::vector<NodeId> &members = components.bottomUp[component];
      copies[component] += any_of(members, [&](NodeId id) { return traits[id].definedOnce; });
      for (NodeId id : members)
        for (NodeId callee : result.callees[id])
          if (uint32_t below = components.of[callee]; below != component)
            copies[below] = SaturatingAdd(
                copies[below], canBeShared(id) ? 1 : std::max<uint64_t>(copies[component], 1));
    }
    return copies;
  }

  void findHeavyFunctions() {
    std::vector<uint64_t> copies = countCopies();
    for (auto [component, members] : enumerate(result.components.bottomUp)) {
      if (program.nodes[members[0]].inRuntime)
        continue;
      uint64_t copyWeight = 0, wholeWeight = 0;
      bool noInline = false, isEager = false;
      for (NodeId id : members) {
        uint64_t own = program.symbol(id).isCode() ? program.symbol(id).weight : 0;
        copyWeight = SaturatingAdd(copyWeight, own);
        wholeWeight = SaturatingAdd(wholeWeight, own);
        noInline |= program.symbol(id).noInline;
        isEager |= program.nodes[id].isEagerlyInlined;
        for (NodeId callee : result.callees[id]) {
          const Traits &below = traits[callee];
          copyWeight = SaturatingAdd(copyWeight, below.shared ? 0 : below.copyWeight);
          wholeWeight = SaturatingAdd(wholeWeight, below.wholeWeight);
        }
      }
      uint64_t repeated =
          SaturatingMultiply(copyWeight, std::max<uint64_t>(copies[component], 1) - 1);
      // Optimisation about halves a function.
      uint64_t smallest =
          (isEager && !noInline ? thresholds.smallestHeavyIfEager : thresholds.smallestHeavy)
          << program.request->compile.isUnoptimized;
      bool heavy = (noInline && copyWeight >= thresholds.smallestHeavyNoInline) ||
                   (copyWeight >= smallest && repeated >= thresholds.affordableCopies);
      for (NodeId id : members) {
        traits[id].copyWeight = copyWeight;
        traits[id].wholeWeight = wholeWeight;
        traits[id].heavy = heavy && isFunction(id);
        traits[id].shared = heavy && canBeShared(id);
      }
    }
  }

  void propagateWorkGroupSizes() {
    uint32_t ofEscapedCallers = 0;
    for (NodeId id : live) {
      const Symbol &symbol = program.symbol(id);
      if (symbol.kind == Kind::Kernel) {
        traits[id].workGroupSize =
            symbol.workGroupSize ? symbol.workGroupSize : amdgpu::largestWorkGroup;
        ofEscapedCallers =
            std::max(ofEscapedCallers, traits[id].callsEscaped ? traits[id].workGroupSize : 0);
      } else if (program.nodes[id].root) {
        traits[id].workGroupSize = amdgpu::largestWorkGroup;
      }
    }
    // A kernel of another image may be handed an escaped function.
    for (NodeId id : result.escapedFunctions)
      traits[id].workGroupSize = ofEscapedCallers
                                     ? std::max(traits[id].workGroupSize, ofEscapedCallers)
                                     : amdgpu::largestWorkGroup;
    for (const std::vector<NodeId> &members : reverse(result.components.bottomUp)) {
      uint32_t size = 0;
      for (NodeId id : members)
        size = std::max(size, traits[id].workGroupSize);
      for (NodeId id : members) {
        traits[id].workGroupSize = size;
        for (NodeId callee : result.callees[id])
          traits[callee].workGroupSize = std::max(traits[callee].workGroupSize, size);
      }
    }
  }

  const Program &program;
  const Thresholds &thresholds;
  const Constraints &constraints;
  Sharing result;
  std::vector<Traits> &traits;
  std::vector<NodeId> live;
};

} // namespace

Sharing analyzeSharing(const Program &program, const Thresholds &thresholds,
                       const Constraints &constraints) {
  return Analysis(program, thresholds, constraints).run();
}

} // namespace offlink::device
