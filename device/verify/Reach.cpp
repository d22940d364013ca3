// Every need is a maximum, so one pass over the components of the graph, callees first, serves all
// kernels at once. The members of a cycle reach each other, and so share their needs.
#include "device/verify/Reach.h"

#include "common/Components.h"
#include "common/abi/Amdgpu.h"

using namespace llvm;

namespace offlink::device::verify {
namespace {

constexpr Uses asNumber = use::computed | use::published;
constexpr uint8_t workItemIds = firstVectorInput + amdgpu::workItemIdsVgpr;

constexpr ImplicitInput inputs[] = {
    {Need::DispatchPointer, "the dispatch pointer", amdgpu::dispatchPointer, use::dereferenced},
    {Need::QueuePointer, "the queue pointer", amdgpu::queuePointer, use::dereferenced},
    {Need::ImplicitArguments, "the implicit arguments", amdgpu::implicitArguments,
     use::dereferenced},
    {Need::DispatchId, "the dispatch ID", amdgpu::dispatchId, asNumber},
    {Need::WorkGroupX, "work-group ID x", amdgpu::workGroupIds, asNumber},
    {Need::WorkGroupY, "work-group ID y", amdgpu::workGroupIds + 1, asNumber},
    {Need::WorkGroupZ, "work-group ID z", amdgpu::workGroupIds + 2, asNumber},
    {Need::LdsKernelId, "the LDS kernel ID", amdgpu::ldsKernelId, use::computed},
    {Need::WorkItemX, "work-item ID x", workItemIds, use::fieldX},
    {Need::WorkItemY, "work-item ID y", workItemIds, use::fieldY},
    {Need::WorkItemZ, "work-item ID z", workItemIds, use::fieldZ},
};

Needs ownNeeds(const Node &node, uint32_t function) {
  Needs needs;
  if (!node.summary)
    return needs;
  const FunctionSummary &summary = *node.summary;
  auto raise = [&](Need need, uint64_t amount) { needs.raise(need, amount, function); };
  raise(Need::Vgprs, summary.registers.vgprs);
  raise(Need::Agprs, summary.registers.agprs);
  raise(Need::Sgprs, summary.registers.sgprs);
  raise(Need::SpecialSgprs, summary.namesFlatScratch ? sgprsWithFlatScratch
                            : summary.usesVcc        ? sgprsOfVcc
                                                     : 0);
  raise(Need::StackBytes, summary.frameBytes);
  raise(Need::GrowingStack, summary.growsStack);
  raise(Need::LostStackPointer, summary.losesStackPointer);
  raise(Need::ScratchBuffer, summary.usesScratchBuffer);
  raise(Need::FlatScratch, summary.usesFlatScratch);
  // Code with both kinds of mask is assembly that knows what it does.
  raise(Need::Wave32, summary.hasNarrowMask && !summary.hasWideMask);
  raise(Need::Wave64, summary.hasWideMask && !summary.hasNarrowMask);
  raise(Need::TaskCode, node.isOfTask);
  raise(Need::Problem, !summary.problem.empty() || node.strays);
  for (const Edge &edge : node.calls) {
    if (edge.callee != none)
      continue;
    raise(Need::UnknownCall, uint64_t(edge.stackBytes()) + 1);
    raise(Need::OpenCall, edge.call->targets[0].kind != Origin::Kind::Lds);
    raise(Need::GlobalCall, edge.call->targets[0].kind == Origin::Kind::Global);
  }
  // A kernel's inputs lie where its descriptor puts them. And it addresses the LDS that is sized at
  // launch by constants, just past what it declares.
  if (summary.isKernel)
    return needs;
  raise(Need::LdsBytes, summary.ldsBytes);
  for (const ImplicitInput &input : inputs)
    raise(input.need, (node.inputUses[input.input] & input.evidence) != 0);
  return needs;
}

Graph edgesOf(const CallGraph &graph, bool withHolds) {
  Graph successors(graph.nodes.size());
  for (auto [node, list] : zip(graph.nodes, successors)) {
    for (const Edge &edge : node.calls)
      if (edge.callee != none)
        list.push_back(edge.callee);
    if (withHolds)
      append_range(list, node.holds);
  }
  return successors;
}

std::vector<Needs> followCalls(const CallGraph &graph) {
  std::vector<Needs> all(graph.nodes.size());
  Components components = findComponents(edgesOf(graph, false));
  for (ArrayRef<uint32_t> members : components.bottomUp) {
    // Not every entry of a table need be called from every place that uses the table.
    bool hasTable = any_of(members, [&](uint32_t member) { return !graph.nodes[member].summary; });
    Needs needs;
    for (uint32_t member : members) {
      needs.include(ownNeeds(graph.nodes[member], member));
      for (const Edge &edge : graph.nodes[member].calls) {
        if (edge.callee == none)
          continue;
        if (components.of[edge.callee] != components.of[member])
          needs.include(all[edge.callee], edge.stackBytes());
        else if (edge.stackBytes())
          needs.raise(hasTable ? Need::TableRecursion : Need::Recursion, 1, member);
      }
    }
    for (uint32_t member : members)
      all[member] = needs;
  }
  return all;
}

std::vector<Needs> followPointers(const CallGraph &graph, ArrayRef<Needs> followed) {
  std::vector<Needs> all(graph.nodes.size());
  Graph successors = edgesOf(graph, true);
  Components components = findComponents(successors);
  for (ArrayRef<uint32_t> members : components.bottomUp) {
    Needs needs;
    for (uint32_t member : members) {
      for (uint32_t held : graph.nodes[member].holds)
        needs.include(followed[held]);
      for (uint32_t successor : successors[member])
        needs.include(all[successor]);
    }
    for (uint32_t member : members)
      all[member] = needs;
  }
  return all;
}

} // namespace

void Needs::raise(Need need, uint64_t amount, uint32_t function) {
  if (Peak &peak = peaks[size_t(need)]; amount > peak.amount)
    peak = {uint32_t(std::min<uint64_t>(amount, UINT32_MAX)), function};
}

void Needs::include(const Needs &other, uint32_t stackBytes) {
  for (auto [index, peak] : enumerate(other.peaks)) {
    bool isOnStack = Need(index) == Need::StackBytes || Need(index) == Need::UnknownCall;
    if (peak)
      raise(Need(index), uint64_t(peak.amount) + (isOnStack ? stackBytes : 0), peak.function);
  }
}

ArrayRef<ImplicitInput> implicitInputs() { return inputs; }

Reach findReach(const CallGraph &graph) {
  Reach reach{.followed = followCalls(graph)};
  reach.pointees = followPointers(graph, reach.followed);
  return reach;
}

} // namespace offlink::device::verify
