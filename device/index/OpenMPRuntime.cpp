// The runtime is the input that defines the function which every OpenMP kernel calls first. A name
// alone never makes a symbol one of its entry points, as a user's symbol may have the same.

#include "device/index/OpenMPRuntime.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace offlink::device {
namespace {

std::optional<NodeId> findDefinition(const Program &program, StringRef name) {
  auto found = program.byName.find(name);
  if (found == program.byName.end() || !program.symbol(found->second).isDefined())
    return std::nullopt;
  return found->second;
}

/// The host runtime finds them by these exact names too.
void findEnvironments(Program &program) {
  for (auto [id, node] : enumerate(program.nodes)) {
    if (!node.symbol->isTargetRegion || !node.prevails)
      continue;
    for (StringRef suffix : openmp::launchVariableSuffixes)
      if (auto environment = findDefinition(program, node.symbol->name + suffix.str());
          environment && program.symbol(*environment).kind == Kind::Variable) {
        program.environments[id].push_back(*environment);
        program.nodes[*environment].isEnvironment = true;
      }
  }
}

void addImplicitCalls(Program &program, NodeId initialize) {
  for (StringRef name : openmp::calledByOpenMPOpt)
    if (auto found = program.byName.find(name); found != program.byName.end()) {
      program.implicitRuntimeFunctions.push_back(found->second);
      program.nodes[initialize].edges.push_back({found->second, Use::Call});
    }
}

void markRuntime(Program &program, uint32_t input) {
  const Summary &summary = program.inputs[input].summary;
  // Where the runtime was merged with a user's code, nothing tells the two apart.
  if (summary.native ||
      any_of(summary.symbols, [](const Symbol &symbol) { return symbol.kind == Kind::Kernel; }))
    return;
  program.runtimeInput = input;
  program.knowsRuntime = findDefinition(program, openmp::fact::mayNest).has_value();
  for (Node &node :
       MutableArrayRef(program.nodes).slice(program.firstNode[input], summary.symbols.size())) {
    node.inRuntime = true;
    if (node.symbol->isDefined() && !node.prevails && openmp::EntryPoint::find(node.symbol->name))
      program.knowsRuntime = false;
  }
}

void resolveHandovers(Program &program) {
  for (Node &node : program.nodes)
    for (const Handover &handover : node.symbol->handovers) {
      NodeId target = program.resolve(node.input, handover.edge.target);
      bool isPrivate = program.entryPoint(program.resolve(node.input, handover.callee)) &&
                       program.symbol(target).isCode() == (handover.edge.use != Use::Location);
      node.edges.push_back({target, isPrivate ? handover.edge.use : Use::Address});
      node.callsUnknown |= !isPrivate && handover.edge.use != Use::Location;
    }
}

/// A known entry point calls only its callbacks, which are among its caller's edges. Any other way
/// into the runtime that reaches an indirect call counts as an unknown call by the user's code.
void chargeIndirectCallsToCallers(Program &program) {
  DenseMap<NodeId, std::vector<NodeId>> users;
  std::vector<NodeId> pending;
  for (auto [id, node] : enumerate(program.nodes)) {
    if (node.inRuntime && std::exchange(node.callsUnknown, false))
      pending.push_back(id);
    for (Edge edge : node.edges)
      if (program.nodes[edge.target].inRuntime &&
          (node.inRuntime || edge.use != Use::Call || !program.entryPoint(edge.target)))
        users[edge.target].push_back(id);
  }
  DenseSet<NodeId> seen(pending.begin(), pending.end());
  for (size_t next = 0; next < pending.size(); ++next)
    for (NodeId user : users.lookup(pending[next])) {
      if (!program.nodes[user].inRuntime)
        program.nodes[user].callsUnknown = true;
      else if (seen.insert(user).second)
        pending.push_back(user);
    }
}

/// A source location points to its text. If only the runtime gets the location, each slice may have
/// its own copy of both.
void keepLocationsPrivate(Program &program) {
  std::vector<bool> hasOtherUse(program.nodes.size());
  for (Node &node : program.nodes)
    for (Edge &edge : node.edges) {
      if (program.nodes[node.resolution].isEnvironment &&
          program.symbol(edge.target).kind == Kind::Variable)
        edge.use = Use::Location;
      if (edge.use != Use::Location)
        hasOtherUse[edge.target] = true;
    }
  for (auto [id, node] : enumerate(program.nodes))
    if (node.symbol->kind == Kind::Variable && node.symbol->binding == Binding::Local &&
        !node.symbol->retained && !hasOtherUse[id])
      for (Edge &edge : node.edges)
        if (program.symbol(edge.target).kind == Kind::Variable)
          edge.use = Use::Read;
}

} // namespace

void connectOpenMPRuntime(Program &program) {
  findEnvironments(program);
  if (std::optional<NodeId> initialize = findDefinition(program, openmp::initializeKernel)) {
    addImplicitCalls(program, *initialize);
    markRuntime(program, program.nodes[*initialize].input);
  }
  resolveHandovers(program);
  chargeIndirectCallsToCallers(program);
  keepLocationsPrivate(program);
}

} // namespace offlink::device
