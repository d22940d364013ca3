#include "device/openmp/RuntimeFacts.h"

#include "common/abi/OpenMP.h"
#include "common/abi/Processor.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"

#include <map>
#include <set>

using namespace llvm;

namespace offlink::device {
namespace {

class FactFinder {
public:
  FactFinder(const Program &program, const Plan &plan, const Slice &slice, uint32_t runtime)
      : program(program), plan(plan), slice(slice), runtime(runtime) {
    for (Member member : slice.members) {
      const Node &node = program.nodes[member.node];
      for (const Selector &selector : node.symbol->selectors)
        arguments[{program.resolve(node.input, selector.callee), selector.parameter}].insert(
            selector.isConstant ? std::optional(selector.value) : std::nullopt);
    }
  }

  bool keepsItsStateToItself() const {
    return allUsesOfRuntime([&](NodeId used) { return program.symbol(used).kind != Kind::Lds; });
  }

  uint8_t commonSpmdMode() const {
    std::set<uint8_t> modes;
    for (NodeId id : slice.defined)
      if (program.symbol(id).isCode() && !isOnlyForOwnKernels(id))
        modes.insert(program.symbol(id).executionMode);
    bool isSpmd = modes.size() == 1 && (*modes.begin() & omp::OMP_TGT_EXEC_MODE_SPMD);
    return isSpmd && !slice.startup ? *modes.begin() : 0;
  }

  void addConstants(ArrayRef<uint32_t> referenced, std::vector<KnownValues> &known) const {
    bool isFlat = hasOnlyFlatParallelism();
    bool mayNest = !isFlat && !isPromised(openmp::noNestedParallelism);
    bool mayKeepTasks = mayNest || !needsNoThreadState();
    const StringMap<bool> facts = {
        {openmp::fact::mayNest, mayNest},
        {openmp::fact::mayKeepTasks, mayKeepTasks},
        {openmp::fact::mayShrinkTeams, !isFlat || mayAskForFewerThreads()},
        {openmp::fact::mayAskOutside, mayKeepTasks || mayAskOutsideRegions()},
        {openmp::fact::hasHiddenSizes, program.codeObjectVersion >= 500},
        {openmp::fact::hasRowMoves, movesWithinRows(program.request->target.processor)}};
    for (uint32_t number : referenced)
      if (auto fact = facts.find(program.symbol(program.resolve(runtime, number)).name);
          fact != facts.end())
        known.push_back({number, 0, {fact->second}});
  }

  void addArguments(std::vector<KnownValues> &known) const {
    for (const auto &[place, values] : arguments) {
      auto [callee, parameter] = place;
      if (values.contains(std::nullopt) || program.nodes[callee].input != runtime ||
          !program.nodes[callee].live || plan.sharing[callee].addressTaken ||
          program.nodes[callee].hasMismatchedCall)
        continue;
      KnownValues &entry = known.emplace_back(KnownValues{program.nodes[callee].number, parameter});
      for (std::optional<uint64_t> value : values)
        entry.values.push_back(*value);
    }
  }

private:
  bool hasProperty(NodeId id, openmp::EntryPoint::Property property) const {
    const openmp::EntryPoint *entry = program.entryPoint(id);
    return entry && entry->is(property);
  }

  /// Such a function stands with all the kernels that may call it.
  bool isOnlyForOwnKernels(NodeId id) const {
    return slice.hasKernels && plan.sharing[id].escaped && plan.sharing[id].kernelBound &&
           !program.nodes[id].root;
  }

  bool isFork(NodeId id) const { return hasProperty(id, openmp::EntryPoint::Forks); }

  bool isPromised(StringRef name) const {
    auto promise = program.byName.find(name);
    return promise != program.byName.end() &&
           is_contained(program.symbol(promise->second).integer, 1);
  }

  /// Whether only the slice's own kernels run its code, and it sees all that they run.
  bool isClosed() const {
    return !slice.startup && (!slice.callsEscaped || program.nativeInputs().empty()) &&
           none_of(slice.defined, [&](NodeId id) {
             return program.symbol(id).kind == Kind::Function && !isOnlyForOwnKernels(id);
           });
  }

  /// Whether no parallel region reaches another.
  bool hasOnlyFlatParallelism() const {
    if (!isClosed())
      return false;
    // Any region may call these. The other escaped functions never reach the runtime.
    std::vector<NodeId> pending;
    if (slice.callsEscaped)
      copy_if(plan.sharing.escapedFunctions, std::back_inserter(pending),
              [&](NodeId id) { return plan.sharing[id].kernelBound; });
    for (Member member : slice.members)
      for (Edge edge : program.nodes[member.node].edges) {
        if (edge.use == Use::Region)
          pending.push_back(edge.target);
        if (isFork(edge.target) && edge.use != Use::Call)
          return false;
      }
    DenseSet<NodeId> inRegion(pending.begin(), pending.end());
    while (!pending.empty()) {
      NodeId function = pending.back();
      pending.pop_back();
      if (isFork(function))
        return false;
      for (NodeId callee : plan.sharing.callees[function])
        if (plan.sharing[callee].kernelBound && inRegion.insert(callee).second)
          pending.push_back(callee);
    }
    return true;
  }

  bool needsNoThreadState() const {
    return isClosed() && allUsesOfRuntime([&](NodeId used) {
             return !program.symbol(used).isCode() ||
                    hasProperty(used, openmp::EntryPoint::KeepsThreadState);
           });
  }

  bool mayAskForFewerThreads() const {
    for (const auto &[place, values] : arguments)
      if (isFork(place.first) && (values.contains(std::nullopt) || values.contains(0)))
        return true;
    // So may a routine that offlink does not know, such as omp_set_num_threads.
    return !allUsesOfRuntime(
        [&](NodeId used) { return !program.symbol(used).isCode() || program.entryPoint(used); });
  }

  bool isGatherHelper(Edge edge) const {
    return edge.use == Use::Callback &&
           StringRef(program.symbol(edge.target).name).starts_with(openmp::gatherHelperPrefix);
  }

  /// Follows the kernels' sequential parts.
  bool mayAskOutsideRegions() const {
    SetVector<NodeId> reached(slice.defined.begin(), slice.defined.end());
    for (size_t next = 0; next < reached.size(); ++next) {
      NodeId id = reached[next];
      const Node &node = program.nodes[id];
      if (node.callsUnknown || (node.inRuntime && node.symbol->isCode() &&
                                !hasProperty(id, openmp::EntryPoint::IgnoresLevel)))
        return true;
      if (!node.inRuntime)
        for (Edge edge : node.edges)
          if (edge.use != Use::Region && !isGatherHelper(edge))
            reached.insert(edge.target);
    }
    return false;
  }

  bool allUsesOfRuntime(function_ref<bool(NodeId)> accept) const {
    return all_of(slice.members, [&](Member member) {
      const Node &node = program.nodes[member.node];
      return node.inRuntime || all_of(node.edges, [&](Edge edge) {
               return !program.nodes[edge.target].inRuntime || accept(edge.target);
             });
    });
  }

  const Program &program;
  const Plan &plan;
  const Slice &slice;
  uint32_t runtime;
  /// By runtime function and parameter: each constant that is passed, or nullopt for a variable.
  std::map<std::pair<NodeId, uint32_t>, std::set<std::optional<uint64_t>>> arguments;
};

} // namespace

RuntimeFacts findRuntimeFacts(const Program &program, const Plan &plan, const Slice &slice,
                              uint32_t runtime, ArrayRef<uint32_t> referenced) {
  FactFinder finder(program, plan, slice, runtime);
  RuntimeFacts facts;
  if (!finder.keepsItsStateToItself())
    return facts;
  finder.addConstants(referenced, facts.knownValues);
  finder.addArguments(facts.knownValues);
  facts.spmdMode = finder.commonSpmdMode();
  return facts;
}

} // namespace offlink::device
