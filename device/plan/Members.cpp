#include "device/plan/Members.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"

using namespace llvm;

namespace offlink::device {
namespace {

class Collector {
public:
  Collector(const Plan &plan, Slice &slice)
      : program(plan.program()), sharing(plan.sharing), thresholds(plan.options.thresholds),
        slice(slice), startsRuntime(none_of(slice.defined, [&](NodeId id) {
          const Symbol &symbol = program.symbol(id);
          return symbol.kind == Kind::Kernel && symbol.executionMode == 0;
        })) {}

  void run() {
    for (NodeId id : slice.defined)
      roles[id] = Role::Define;
    for (NodeId id : slice.defined)
      enter(id, program.symbol(id).executionMode == omp::OMP_TGT_EXEC_MODE_GENERIC);
    if (slice.startup)
      for (const ResolvedStructor &structor : program.structors)
        call(structor.function, /*whole=*/true);
    drain();
    if (std::optional<NodeId> start = program.runtimeStart();
        start && slice.startup && reachesRuntime()) {
      call(*start, /*whole=*/true);
      drain();
    }
    // Only the whole slice shows which objects its regions share.
    if (hasGenericKernel()) {
      for (NodeId allocator : program.allocators())
        call(allocator, /*whole=*/false);
      drain();
    }
    slice.callsEscaped =
        any_of(roles, [&](const auto &member) { return sharing[member.first].callsEscaped; });
    if (slice.callsEscaped && callsPointer())
      showAddressedFunctions();
    publish();
  }

private:
  /// `whole` is set in the sequential part of a generic OpenMP kernel, where SPMDization needs
  /// every callee's body.
  void enter(NodeId id, bool whole) {
    if (visited.insert({id, whole}).second)
      pending.emplace_back(id, whole);
  }

  void add(NodeId id, Role role, bool whole) {
    roles.try_emplace(id, role);
    enter(id, whole);
  }

  void call(NodeId id, bool whole) {
    if (!program.nodes[id].live)
      return;
    if (slice.isShared && program.isThreadQuery(id))
      return;
    // A caller asks a shared function's queries even if the function would not.
    bool canCall = startsRuntime || sharing[id].queries.empty();
    if (!sharing[id].shared || !canCall || whole || slice.selfContained ||
        roles.lookup(id) == Role::Define)
      return add(id, sharing[id].escaped ? Role::Show : Role::Copy, whole);
    calledShared.insert(id);
    for (NodeId query : sharing[id].queries)
      call(query, whole);
  }

  void showConstant(NodeId id) {
    const Symbol &symbol = program.symbol(id);
    if (!symbol.constant || symbol.weight > thresholds.largestShownConstant || roles.contains(id) ||
        shownBytes + symbol.weight > thresholds.shownBytesPerSlice ||
        program.nodes[id].isEnvironment)
      return;
    shownBytes += symbol.weight;
    add(id, Role::Show, false);
  }

  void follow(NodeId user, Edge edge, bool whole) {
    NodeId id = edge.target;
    if (!program.nodes[id].live)
      return;
    switch (program.symbol(id).kind) {
    case Kind::Lds:
      return add(id, Role::Copy, false);
    case Kind::Variable:
      if (sharing[id].copied)
        add(id, Role::Copy, whole);
      else if (program.symbol(user).isCode() || roles.lookup(user) != Role::Define)
        showConstant(id);
      return;
    case Kind::Function:
      if (edge.use == Use::Call || !sharing[id].escaped)
        call(id, whole && edge.use != Use::Region);
      else
        addressed.insert(id);
      return;
    case Kind::Kernel:
    case Kind::Alias:
      return;
    }
  }

  void drain() {
    while (!pending.empty()) {
      auto [user, whole] = pending.pop_back_val();
      for (Edge edge : program.nodes[user].edges)
        follow(user, edge, whole);
    }
  }

  bool reachesRuntime() const {
    return any_of(make_first_range(roles), [&](NodeId id) { return program.nodes[id].inRuntime; });
  }

  bool callsPointer() const {
    return any_of(make_first_range(roles), [&](NodeId id) {
      const Node &node = program.nodes[id];
      return !node.inRuntime && (node.callsUnknown || any_of(node.symbol->edges, [](Edge edge) {
                                   return edge.use == Use::CallThrough || edge.use == Use::Callback;
                                 }));
    });
  }

  bool hasGenericKernel() const {
    return any_of(slice.defined, [&](NodeId id) {
      return program.symbol(id).executionMode == omp::OMP_TGT_EXEC_MODE_GENERIC;
    });
  }

  /// With the bodies of small functions in sight, a devirtualised call can be inlined.
  void showAddressedFunctions() {
    uint64_t shown = 0;
    for (size_t next = 0; next < addressed.size(); ++next) {
      NodeId id = addressed[next];
      uint64_t weight = sharing[id].wholeWeight;
      if (roles.contains(id) || sharing[id].shared || program.symbol(id).noInline ||
          weight > thresholds.largestShownFunction ||
          shown + weight > thresholds.shownInstructionsPerSlice)
        continue;
      shown += weight;
      add(id, Role::Show, /*whole=*/true);
      drain();
    }
  }

  void publish() {
    slice.members.clear();
    slice.hasKernels = slice.startup;
    slice.weight = 0;
    for (auto [id, role] : roles) {
      const Symbol &symbol = program.symbol(id);
      slice.members.push_back({id, role});
      slice.hasKernels |= symbol.kind == Kind::Kernel;
      slice.weight += symbol.isCode() ? symbol.weight : 1;
    }
    sort(slice.members, [](Member a, Member b) { return a.node < b.node; });
    slice.sharedCallees.clear();
    copy_if(calledShared, std::back_inserter(slice.sharedCallees),
            [&](NodeId id) { return !roles.contains(id); });
  }

  const Program &program;
  const Sharing &sharing;
  const Thresholds &thresholds;
  Slice &slice;
  /// Whether all its kernels start the OpenMP runtime. Bare ones do not.
  bool startsRuntime;
  DenseMap<NodeId, Role> roles;
  DenseSet<std::pair<NodeId, unsigned>> visited;
  SmallVector<std::pair<NodeId, bool>> pending;
  SetVector<NodeId> calledShared, addressed;
  uint64_t shownBytes = 0;
};

} // namespace

void collectMembers(const Plan &plan, Slice &slice) { Collector(plan, slice).run(); }

} // namespace offlink::device
