// The measure is the stock link. It compiles a function once, unless it inlines the function, and
// then compiles it once for each call. So a copy of what the inliner would take costs nothing
// extra, and each further copy of anything else is pure loss, in time and in bytes.
//
// A function whose calls would stay is therefore heavy, and is shared once two slices need it. The
// loss that remains comes from heavy code that is kernel-bound, and from tables of functions. It
// is bounded for each table, and for each group of slices that repeat the same code.
#include "device/plan/Costs.h"
#include "common/abi/KernelName.h"

#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

#include <map>

using namespace llvm;

namespace offlink::device {
namespace {

bool canBeShared(const Program &program, const Sharing &sharing, NodeId id) {
  const Node &node = program.nodes[id];
  return node.live && node.symbol->kind == Kind::Function && !sharing[id].kernelBound &&
         !node.symbol->needsCallers && !node.hasMismatchedCall;
}

/// By component: how many copies there would be if each caller had one. A caller that cannot be
/// shared is itself copied, and counts once for each of its copies.
std::vector<uint64_t> countCopies(const Program &program, const Sharing &sharing) {
  const Components &components = sharing.components;
  std::vector<uint64_t> copies(components.bottomUp.size());
  for (size_t component = copies.size(); component-- > 0;) {
    const std::vector<NodeId> &members = components.bottomUp[component];
    copies[component] += any_of(members, [&](NodeId id) { return sharing[id].definedOnce; });
    for (NodeId id : members) {
      // A caller that is inlined repeats its calls of a `noinline` function.
      bool isOnce = canBeShared(program, sharing, id) && program.symbol(id).noInline;
      for (NodeId callee : sharing.callees[id])
        if (uint32_t below = components.of[callee]; below != component) {
          bool countsOnce =
              isOnce || (canBeShared(program, sharing, id) && !program.symbol(callee).noInline);
          copies[below] = SaturatingAdd(copies[below],
                                        countsOnce ? 1 : std::max<uint64_t>(copies[component], 1));
        }
    }
  }
  return copies;
}

struct ComponentWeights {
  uint64_t copy = 0, whole = 0, body = 0, inlineCost = 0;
  bool isNeverInlined = false, isEager = false, isForSize = false, isCold = false;
};

bool isHeavy(const ComponentWeights &weights, uint64_t copies, const Thresholds &thresholds,
             const CompileOptions &options) {
  uint64_t repeated = SaturatingMultiply(weights.body, std::max<uint64_t>(copies, 1) - 1);
  // A private copy can be specialised for its caller's constants and stack variables.
  if (weights.isNeverInlined)
    return repeated > (weights.isEager ? thresholds.affordableCopies : 0) ||
           (!weights.isEager && weights.body >= thresholds.jobWeight / 2);
  if (any_of(options.llvmArguments, [](StringRef flag) { return flag.contains("inline"); }))
    return false;
  uint64_t limit = weights.isEager ? thresholds.eagerInlinerLimit : thresholds.inlinerLimit;
  if (weights.isCold)
    limit = thresholds.coldInlinerLimit;
  // The inliner's limit for -Os is about a fifth of the usual one.
  if (options.isFromPlugin && weights.isForSize && !weights.isEager)
    limit /= 5;
  // Optimisation about halves a function.
  return copies > 1 && weights.inlineCost > limit << options.isFromPlugin;
}

void add(uint64_t &sum, uint64_t more) { sum = SaturatingAdd(sum, more); }

} // namespace

void weighFunctions(const Program &program, const Thresholds &thresholds, Sharing &sharing) {
  std::vector<uint64_t> copies = countCopies(program, sharing), inlineCosts(program.nodes.size());
  for (auto [component, members] : enumerate(sharing.components.bottomUp)) {
    if (program.nodes[members[0]].inRuntime)
      continue;
    ComponentWeights weights;
    for (NodeId id : members) {
      const Symbol &symbol = program.symbol(id);
      // A call through a pointer may share any of them, so none moves to the stack.
      uint64_t onHeap = sharing[id].callsEscaped ? symbol.globalizedVariables : 0;
      for (uint64_t *sum : {&weights.copy, &weights.whole, &weights.body})
        add(*sum, symbol.isCode() ? symbol.weight + onHeap * thresholds.heapVariableWeight : 0);
      add(weights.inlineCost, symbol.inlineCost + onHeap * thresholds.heapVariableInlineCost);
      weights.isNeverInlined |= symbol.noInline || is_contained(sharing.callees[id], id);
      weights.isCold |= symbol.neverReturns;
      weights.isForSize |= symbol.isOptimizedForSize;
      // Each copy of a call through a pointer would be shown all that it may call.
      weights.isEager |=
          program.nodes[id].isEagerlyInlined && !(symbol.noInline && sharing[id].callsEscaped);
      for (NodeId callee : sharing.callees[id]) {
        const Traits &below = sharing[callee];
        add(weights.whole, below.wholeWeight);
        add(weights.copy, below.shared ? 0 : below.copyWeight);
        add(weights.body, below.heavy ? 0 : below.bodyWeight);
        add(weights.inlineCost, below.heavy ? 0 : inlineCosts[callee]);
      }
    }
    bool heavy = isHeavy(weights, copies[component], thresholds, program.request->compile);
    for (NodeId id : members) {
      Traits &traits = sharing.traits[id];
      traits.copyWeight = weights.copy;
      traits.wholeWeight = weights.whole;
      traits.bodyWeight = weights.body;
      traits.heavy = heavy && program.nodes[id].live && program.symbol(id).kind == Kind::Function;
      traits.shared = heavy && canBeShared(program, sharing, id);
      inlineCosts[id] = weights.inlineCost;
    }
  }
}

std::vector<NodeId> findCostlyTables(const Plan &plan) {
  std::map<NodeId, uint64_t> copies;
  for (const Slice &slice : plan.slices)
    for (Member member : slice.members)
      if (plan.sharing[member.node].privateTable)
        ++copies[member.node];
  const Thresholds &thresholds = plan.options.thresholds;
  std::vector<NodeId> costly;
  for (auto [table, count] : copies) {
    // Each pointer comes with a relocation of three times its size.
    uint64_t bytes = 4 * plan.program().symbol(table).weight;
    if (SaturatingMultiply(bytes, count - 1) > thresholds.affordableBytes ||
        SaturatingMultiply(plan.sharing[table].copyWeight, count - 1) > thresholds.affordableCopies)
      costly.push_back(table);
  }
  return costly;
}

void joinCostlySlices(const Plan &plan, MutableArrayRef<Slice> slices, IntEqClasses &classes) {
  const Sharing &sharing = plan.sharing;
  const Thresholds &thresholds = plan.options.thresholds;
  std::map<NodeId, std::vector<unsigned>> users;
  for (auto [index, slice] : enumerate(slices))
    // Other slices' kernels run such a function with the fixed LDS, not with this slice's layout.
    if (none_of(slice.defined,
                [&](NodeId id) { return sharing[id].escaped && !sharing[id].kernelBound; }))
      for (Member member : slice.members)
        if (sharing[member.node].heavy)
          users[member.node].push_back(index);

  std::vector<uint64_t> burden(slices.size());
  for (const auto &[id, holders] : users)
    for (unsigned holder : holders)
      add(burden[holder], holders.size() > 1 ? sharing[id].bodyWeight : 0);
  bool isOpenMP = plan.program().runtimeInput.has_value();
  auto repeatsLittle = [&](unsigned holder) {
    return burden[holder] < thresholds.smallestMerging &&
           (isOpenMP || burden[holder] * thresholds.workPerRepeat <= slices[holder].weight);
  };
  IntEqClasses groups(slices.size());
  for (std::vector<unsigned> &holders : make_second_range(users)) {
    erase_if(holders, repeatsLittle);
    for (unsigned holder : holders)
      groups.join(holders[0], holder);
  }
  std::erase_if(users, [](const auto &entry) { return entry.second.size() < 2; });

  struct Loss {
    uint64_t total = 0, largest = 0;
    NodeId culprit = 0;
    /// What the slices compile besides, and the most that one of them repeats.
    uint64_t ownWork = 0, heaviestBurden = 0;
  };
  std::map<unsigned, Loss> losses;
  for (const auto &[id, holders] : users) {
    Loss &loss = losses[groups.findLeader(holders[0])];
    uint64_t repeated = SaturatingMultiply<uint64_t>(sharing[id].bodyWeight, holders.size() - 1);
    add(loss.total, repeated);
    // The outermost function that the user calls is the one to name.
    if (uint64_t weight = sharing[id].addressTaken ? 1 : sharing[id].wholeWeight;
        weight > loss.largest)
      loss = {loss.total, weight, id};
  }
  for (auto [index, slice] : enumerate(slices))
    if (auto loss = losses.find(groups.findLeader(index)); loss != losses.end()) {
      add(loss->second.ownWork, slice.weight - std::min(slice.weight, burden[index]));
      loss->second.heaviestBurden = std::max(loss->second.heaviestBurden, burden[index]);
    }
  // By group and bundle. A hash of its name keeps an added kernel from moving the others.
  std::map<std::pair<unsigned, uint64_t>, unsigned> firstOfBundle;
  for (auto [index, slice] : enumerate(slices)) {
    auto loss = losses.find(groups.findLeader(index));
    if (loss == losses.end() || loss->second.total < thresholds.affordableRepeats)
      continue;
    uint64_t bundles = bit_floor(loss->second.ownWork / thresholds.workPerRepeat /
                                 std::max<uint64_t>(loss->second.heaviestBurden, 1));
    uint64_t bundle =
        isOpenMP || bundles < 2 || slice.defined.empty()
            ? 0
            : xxh3_64bits(plan.program().symbol(slice.defined.front()).name) % bundles;
    unsigned first = firstOfBundle.try_emplace({loss->first, bundle}, index).first->second;
    classes.join(first, index);
    if (first != index && slices[first].reason.empty())
      slices[first].reason = "they share " +
                             demangled(plan.program().symbol(loss->second.culprit).name) +
                             ", which is large and needs its kernel's slice";
  }
}

} // namespace offlink::device
