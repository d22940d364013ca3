// A function that is compiled once has one address for each LDS variable, whichever kernel runs
// it. So each kernel leaves a block at the start of its LDS to the variables that it reaches in
// other slices, and LLVM lays out the rest after that block.
//
// Variables that no kernel reaches together may overlap. The most widely shared go first, each
// just above all that it must not overlap. The order depends only on the kernels that share them,
// so an unrelated edit moves nothing.

#include "device/plan/LdsLayout.h"

#include "llvm/Support/MathExtras.h"

#include <map>

using namespace llvm;

namespace offlink::device {
namespace {

/// The variables that some kernels reach through other slices.
struct Block {
  std::vector<NodeId> variables;
  uint64_t end = 0;
};

std::vector<NodeId> findLds(const Program &program, const Sharing &sharing,
                            std::vector<NodeId> pending) {
  DenseSet<NodeId> seen(pending.begin(), pending.end());
  std::vector<NodeId> variables;
  while (!pending.empty()) {
    NodeId function = pending.back();
    pending.pop_back();
    for (Edge edge : program.nodes[function].edges)
      if (program.symbol(edge.target).kind == Kind::Lds && seen.insert(edge.target).second)
        variables.push_back(edge.target);
    for (NodeId callee : sharing.callees[function])
      if (sharing[callee].usesLds && seen.insert(callee).second)
        pending.push_back(callee);
  }
  sort(variables);
  return variables;
}

class Layout {
public:
  Layout(const Program &program, Plan &plan) : program(program), plan(plan) {}

  std::vector<NodeId> run() {
    std::vector<Block *> blockOfSlice;
    blockOfSlice.reserve(plan.slices.size());
    for (const Slice &slice : plan.slices)
      blockOfSlice.push_back(slice.hasKernels ? &blockFor(slice) : nullptr);
    assignAddresses();

    std::vector<NodeId> wasteful;
    for (auto [slice, block] : zip(plan.slices, blockOfSlice)) {
      uint64_t privateBytes = 0;
      for (Member member : slice.members) {
        if (program.symbol(member.node).kind != Kind::Lds)
          continue;
        if (block ? binary_search(block->variables, member.node)
                  : plan.ldsAddresses.contains(member.node))
          slice.fixedLds.push_back(member.node);
        else
          privateBytes += program.symbol(member.node).weight;
      }
      if (!block)
        continue;
      // A launch may ask for all the LDS that the stock link leaves, so no byte may be wasted.
      if (!block->variables.empty() && (usesDynamicLds(slice) || isWasteful(*block, privateBytes)))
        append_range(wasteful, block->variables);
      slice.reservedVariables = block->variables;
      slice.reservedLds = block->end;
    }
    return wasteful;
  }

private:
  Block &blockFor(const Slice &slice) {
    const Sharing &sharing = plan.sharing;
    std::vector<NodeId> entries;
    copy_if(slice.sharedCallees, std::back_inserter(entries),
            [&](NodeId id) { return sharing[id].usesLds; });
    sort(entries);
    Block *&block = blockByEntries[{entries, slice.callsEscaped}];
    if (block)
      return *block;
    if (slice.callsEscaped)
      copy_if(sharing.escapedFunctions, std::back_inserter(entries),
              [&](NodeId id) { return sharing[id].usesLds && !sharing[id].kernelBound; });
    std::vector<NodeId> variables = findLds(program, sharing, std::move(entries));
    block = &blocks.try_emplace(variables, Block{variables}).first->second;
    return *block;
  }

  void assignAddresses() {
    DenseMap<NodeId, std::vector<Block *>> users;
    for (auto &[variables, block] : blocks)
      for (NodeId variable : variables)
        users[variable].push_back(&block);
    auto rank = [&](NodeId id) {
      const Symbol &symbol = program.symbol(id);
      return std::tuple(~users[id].size(), ~fixedAlignmentOf(symbol), StringRef(symbol.name),
                        program.summaryOf(id).sourceOrder(), id);
    };
    auto order = to_vector(make_first_range(users));
    sort(order, [&](NodeId a, NodeId b) { return rank(a) < rank(b); });

    for (NodeId variable : order) {
      uint64_t address = 0;
      for (const Block *block : users[variable])
        address = std::max(address, block->end);
      address = alignTo(address, fixedAlignmentOf(program.symbol(variable)));
      plan.ldsAddresses[variable] = address;
      for (Block *block : users[variable])
        block->end = address + program.symbol(variable).weight;
    }
  }

  bool usesDynamicLds(const Slice &slice) const {
    return any_of(slice.members, [&](Member member) {
      return any_of(program.nodes[member.node].edges,
                    [&](Edge edge) { return program.symbol(edge.target).isDynamicLds(); });
    });
  }

  /// A block that may overflow counts as wasteful too: optimisation may remove variables, and
  /// only LLVM's own layout can then gain from it.
  bool isWasteful(const Block &block, uint64_t privateBytes) const {
    uint64_t needed = 0;
    for (NodeId variable : block.variables)
      needed +=
          alignTo(program.symbol(variable).weight, fixedAlignmentOf(program.symbol(variable)));
    const Processor *processor = program.request->target.budgetedProcessor();
    return block.end > needed + std::max(needed / 16, plan.options.thresholds.tolerableLdsWaste) ||
           (processor && block.end + privateBytes > processor->ldsBytes);
  }

  const Program &program;
  Plan &plan;
  std::map<std::vector<NodeId>, Block> blocks;
  std::map<std::pair<std::vector<NodeId>, bool>, Block *> blockByEntries;
};

} // namespace

uint64_t fixedAlignmentOf(const Symbol &variable) {
  return std::max(variable.alignment,
                  std::min(PowerOf2Ceil(variable.weight), amdgpu::widestLdsAccess));
}

std::vector<NodeId> layOutSharedLds(const Program &program, Plan &plan) {
  return Layout(program, plan).run();
}

} // namespace offlink::device
