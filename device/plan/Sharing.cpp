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
#include "device/plan/Costs.h"

#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"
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
    bindMutualRecursion();
    propagateQueries();
    propagateUpwards();
    weighFunctions(program, thresholds, result);
    propagateWorkGroupSizes();
    propagateOccupancy();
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
    std::vector<bool> isLocation(program.nodes.size());
    for (NodeId id : live)
      for (Edge edge : program.nodes[id].edges) {
        observed[edge.target] = observed[edge.target] || edge.use == Use::Address;
        if (edge.use != Use::ReadCallee && edge.use != Use::CallThrough)
          leaksContents[edge.target] = true;
        traits[edge.target].addressTaken |= edge.use != Use::Call;
        if (edge.use == Use::Location)
          for (Edge text : program.nodes[edge.target].edges)
            isLocation[text.target] = true;
      }
    for (NodeId id : live) {
      const Symbol &symbol = program.symbol(id);
      if (symbol.kind != Kind::Variable || !symbol.constant || observed[id] ||
          traits[id].definedOnce || program.nodes[id].isEnvironment)
        continue;
      bool holdsFunctions =
          any_of(program.nodes[id].edges, [&](Edge edge) { return isFunction(edge.target); });
      traits[id].privateTable =
          holdsFunctions && !leaksContents[id] && !constraints.sharedTables.contains(id);
      // The text of a source location goes with its kernel, whose line it may name.
      traits[id].copied = traits[id].privateTable ||
                          (!holdsFunctions && symbol.binding == Binding::Local &&
                           (isLocation[id] || symbol.weight <= thresholds.largestCopiedConstant));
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
    if (edge.use == Use::Call && program.isThreadQuery(edge.target) &&
        !program.nodes[id].inRuntime && !program.nodes[edge.target].hasMismatchedCall)
      return traits[id].queries.push_back(edge.target);
    const Symbol &target = program.symbol(edge.target);
    bool byPointer = edge.use == Use::Callback || edge.use == Use::Region;
    if (target.kind == Kind::Lds) {
      traits[id].usesLds = true;
      // In unoptimised code the use may be dead, and a fixed address would keep the variable.
      traits[id].kernelBound |= program.request->compile.isFromPlugin || target.isDynamicLds() ||
                                program.nodes[edge.target].inRuntime ||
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

  /// A compile inlines such functions into one, which may then become a loop. It does that only to
  /// private functions, so sharing them could overflow the stack.
  void bindMutualRecursion() {
    if (!program.request->compile.isFromPlugin)
      return;
    for (const std::vector<NodeId> &members : result.components.bottomUp)
      for (NodeId id : members)
        traits[id].kernelBound |= members.size() > 1;
  }

  /// Only a function whose calls are all in sight can be given more arguments.
  void propagateQueries() {
    for (const std::vector<NodeId> &members : result.components.bottomUp) {
      SmallVector<NodeId, 0> queries;
      for (NodeId id : members) {
        append_range(queries, traits[id].queries);
        for (NodeId callee : result.callees[id])
          append_range(queries, traits[callee].queries);
      }
      sort(queries);
      queries.erase(llvm::unique(queries), queries.end());
      for (NodeId id : members) {
        traits[id].queries = queries;
        traits[id].kernelBound |=
            !queries.empty() &&
            (traits[id].addressTaken || traits[id].definedOnce ||
             program.nodes[id].hasMismatchedCall || program.symbol(id).hasFixedSignature);
      }
    }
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

  /// A kernel that stays generic gets another wave for its main thread.
  static uint32_t launchedSize(const Symbol &kernel) {
    constexpr uint32_t widestWave = 64;
    return kernel.executionMode == omp::OMP_TGT_EXEC_MODE_GENERIC
               ? std::min<uint32_t>(kernel.workGroupSize + widestWave, amdgpu::largestWorkGroup)
               : kernel.workGroupSize;
  }

  void propagateWorkGroupSizes() {
    for (NodeId id : live) {
      const Symbol &symbol = program.symbol(id);
      // A kernel of another image may be handed the address of whatever is defined once.
      if (symbol.kind == Kind::Kernel && symbol.workGroupSize)
        traits[id].workGroupSize = launchedSize(symbol);
      else if (symbol.kind == Kind::Kernel || traits[id].definedOnce)
        traits[id].workGroupSize = amdgpu::largestWorkGroup;
    }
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

  /// A compile hands this down to the kernels' callees. A link does not.
  void propagateOccupancy() {
    if (!program.request->compile.isFromPlugin)
      return;
    for (NodeId id : live)
      traits[id].leastWaves = program.symbol(id).kind == Kind::Kernel
                                  ? program.symbol(id).leastWaves
                              : traits[id].definedOnce ? 0
                                                       : UINT32_MAX;
    for (const std::vector<NodeId> &members : reverse(result.components.bottomUp)) {
      uint32_t waves = UINT32_MAX;
      for (NodeId id : members)
        waves = std::min(waves, traits[id].leastWaves);
      for (NodeId id : members) {
        traits[id].leastWaves = waves == UINT32_MAX ? 0 : waves;
        for (NodeId callee : result.callees[id])
          traits[callee].leastWaves = std::min(traits[callee].leastWaves, waves);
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
