// Each step is slower than the one before, and assumes less:
//
// 1. The kernels that a fault concerns are made self-contained, each with all that it reaches.
// 2. One of them is tried alone, through plain LTO. If that fails too, slicing is not the cause,
// and
//    the fault is reported without waiting for the whole image.
// 3. The whole image goes through plain LTO.
//
// Faults follow from the inputs alone, so the final plan does too.

#include "device/replan/Replanner.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// Each round isolates at least one more kernel, so this only bounds the time.
constexpr unsigned mostIsolatingRounds = 3;

/// In ascending order.
std::vector<NodeId> kernelsReaching(const Plan &plan, ArrayRef<NodeId> symbols) {
  const Program &program = plan.program();
  Graph users(program.nodes.size());
  std::vector<NodeId> escapedCallers, kernels, pending = symbols;
  for (auto [id, node] : enumerate(program.nodes)) {
    if (!node.live)
      continue;
    for (Edge edge : node.edges)
      users[edge.target].push_back(id);
    if (plan.sharing[id].callsEscaped)
      escapedCallers.push_back(id);
  }
  DenseSet<NodeId> seen(pending.begin(), pending.end());
  for (size_t next = 0; next < pending.size(); ++next) {
    NodeId id = pending[next];
    if (program.nodes[id].live && program.symbol(id).kind == Kind::Kernel)
      kernels.push_back(id);
    if (plan.sharing[id].escaped)
      append_range(users[id], std::exchange(escapedCallers, {}));
    copy_if(users[id], std::back_inserter(pending),
            [&](NodeId user) { return seen.insert(user).second; });
  }
  sort(kernels);
  return kernels;
}

std::string firstLineOf(const Fault &fault) {
  return StringRef(fault.message).split('\n').first.str();
}

} // namespace

bool Replanner::replan(const Plan &plan, std::vector<Fault> faults) {
  bool isTheMachines =
      any_of(faults, [](const Fault &fault) { return fault.kind == Fault::Kind::Environment; });
  // The errors of slices name their kernels, so they serve the user better than plain LTO's.
  bool confirmsFault = fellBack && !passedTrial;
  if (isTheMachines || !confirmsFault)
    reported = std::move(faults);
  if (isTheMachines || confirmsFault)
    return false;
  if (++rounds <= mostIsolatingRounds && isolateKernels(plan))
    return true;
  if (plan.wholeImage)
    return false;
  fallBackToPlainLto(plan);
  return true;
}

void Replanner::passTrial() {
  options.emptied.clear();
  passedTrial = true;
}

bool Replanner::isolateKernels(const Plan &plan) {
  size_t before = replans.size();
  for (const Fault &fault : reported) {
    std::vector<std::string> names;
    for (NodeId kernel : kernelsReaching(plan, fault.symbols)) {
      bool splits = fault.kind == Fault::Kind::RegistersDoNotFit &&
                    options.splitRegisters.insert(kernel).second;
      if (!splits && plan.isSelfContained(kernel))
        continue;
      if (options.selfContained.insert(kernel).second || splits)
        names.emplace_back(plan.linkName(kernel));
    }
    if (!names.empty())
      replans.push_back({std::move(names), firstLineOf(fault)});
  }
  return replans.size() > before;
}

void Replanner::fallBackToPlainLto(const Plan &plan) {
  fellBack = true;
  options.wholeImageReason = "slicing failed";
  replans.push_back({{}, firstLineOf(reported.front())});
  std::vector<NodeId> concerned = kernelsReaching(plan, reported.front().symbols);
  for (auto [id, node] : enumerate(plan.program().nodes))
    if (node.live && node.symbol->kind == Kind::Kernel &&
        (concerned.empty() || id != concerned.front()))
      options.emptied.push_back(id);
}

} // namespace offlink::device
