// Every symbol that must exist once is given to one slice, which then copies what else it needs:
//
//   a kernel, with its OpenMP environment      a slice of its own
//   constructors and destructors               the start-up slice
//   shared functions that call each other      a slice of their own, before their callers'
//   variables, other functions defined once    a few slices for each input
//
// Slices are merged in two cases: they may call an escaped function that is kernel-bound, or each
// would compile the same heavy, kernel-bound code again.

#include "device/plan/Plan.h"

#include "common/Errors.h"
#include "common/abi/KernelName.h"
#include "common/abi/OpenMP.h"
#include "device/plan/Costs.h"
#include "device/plan/LdsLayout.h"
#include "device/plan/Members.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/xxhash.h"

#include <map>

using namespace llvm;

namespace offlink::device {
namespace {

class Planner {
public:
  Planner(const Program &program, Plan &plan)
      : program(program), sharing(plan.sharing), thresholds(plan.options.thresholds), plan(plan) {}

  void run() {
    seedSlices();
    for (Slice &slice : slices)
      collectMembers(plan, slice);
    mergeSlices();
    addSharedSlices();
    publishSharedSlices();
    if (needsDebugTypes())
      plan.slices.push_back({.holdsDebugTypes = true});
    for (bool withKernels : {false, true})
      for (Slice &slice : slices)
        if (slice.hasKernels == withKernels)
          plan.slices.push_back(std::exchange(slice, {.hasKernels = withKernels}));
  }

private:
  void seedSlices() {
    std::map<uint32_t, std::vector<NodeId>> lightFunctions, variables;
    Slice indirect{.reason = "they call through pointers into code that needs its kernel's slice"};
    for (auto [id, node] : enumerate(program.nodes)) {
      if (!node.live)
        continue;
      const Traits &traits = sharing[id];
      Kind kind = node.symbol->kind;
      if (kind == Kind::Kernel)
        slices.push_back(seedKernel(id));
      else if (kind == Kind::Alias)
        aliases[node.edges[0].target].push_back(id);
      else if (kind == Kind::Variable && !traits.copied && !node.isEnvironment)
        variables[node.input].push_back(id);
      else if (kind != Kind::Function || !traits.definedOnce)
        continue;
      else if (traits.shared)
        wantedShared.push_back(id);
      else if (traits.escaped && traits.kernelBound)
        indirect.defined.push_back(id);
      else if (traits.copyWeight >= thresholds.jobWeight && !traits.kernelBound)
        slices.push_back({.defined = {static_cast<NodeId>(id)}});
      else
        lightFunctions[node.input].push_back(id);
    }
    for (std::vector<NodeId> &group : make_second_range(variables))
      slices.push_back({.defined = std::move(group)});
    for (const std::vector<NodeId> &group : make_second_range(lightFunctions))
      seedLightFunctions(group);
    if (!program.structors.empty())
      slices.push_back({.startup = true});
    if (!indirect.defined.empty())
      slices.insert(slices.begin(), std::move(indirect));
    for (Slice &slice : slices)
      addAliases(slice);
  }

  Slice seedKernel(NodeId kernel) const {
    Slice slice{.defined = {kernel}, .selfContained = plan.options.selfContained.contains(kernel)};
    copy_if(program.environments.lookup(kernel), std::back_inserter(slice.defined),
            [&](NodeId id) { return program.nodes[id].live; });
    return slice;
  }

  /// Grouping by a hash of the name keeps an added function from moving the others.
  uint64_t groupOf(NodeId function, uint64_t weightOfAll) const {
    return xxh3_64bits(program.symbol(function).name) %
           PowerOf2Ceil(weightOfAll / thresholds.lightSlice + 1);
  }

  void seedLightFunctions(ArrayRef<NodeId> functions) {
    uint64_t weight = 0;
    for (NodeId id : functions)
      weight += std::min(sharing[id].copyWeight, thresholds.lightSlice);
    std::map<std::pair<bool, uint64_t>, Slice> groups;
    for (NodeId id : functions) {
      uint64_t group = sharing[id].kernelBound ? 0 : groupOf(id, weight);
      groups[{sharing[id].kernelBound, group}].defined.push_back(id);
    }
    for (Slice &slice : make_second_range(groups))
      slices.push_back(std::move(slice));
  }

  void addAliases(Slice &slice) const {
    for (size_t next = 0; next < slice.defined.size(); ++next)
      append_range(slice.defined, aliases.lookup(slice.defined[next]));
  }

  void mergeSlices() {
    IntEqClasses classes(slices.size());
    // The slice with the kernel-bound escaped functions is the first.
    for (auto [index, slice] : enumerate(slices))
      if (sharing.escapedIsKernelBound && slice.callsEscaped && slice.hasKernels)
        classes.join(0, index);
    joinCostlySlices(plan, slices, classes);
    classes.compress();
    std::vector<std::vector<Slice>> groups(classes.getNumClasses());
    for (auto [index, slice] : enumerate(slices))
      groups[classes[index]].push_back(std::move(slice));
    slices.clear();
    for (std::vector<Slice> &group : groups) {
      Slice &merged = slices.emplace_back(std::move(group[0]));
      for (const Slice &other : drop_begin(group)) {
        append_range(merged.defined, other.defined);
        merged.startup |= other.startup;
        merged.selfContained |= other.selfContained;
      }
      if (group.size() > 1)
        collectMembers(plan, merged);
    }
  }

  void addSharedSlices() {
    for (const Slice &slice : slices)
      append_range(wantedShared, slice.sharedCallees);
    while (!wantedShared.empty()) {
      uint32_t component = sharing.components.of[wantedShared.back()];
      wantedShared.pop_back();
      auto [entry, isNew] = sharedSlices.try_emplace(component);
      if (!isNew)
        continue;
      Slice &slice = entry->second;
      slice.isShared = true;
      copy_if(sharing.components.bottomUp[component], std::back_inserter(slice.defined),
              [&](NodeId id) { return sharing[id].shared; });
      addAliases(slice);
      collectMembers(plan, slice);
      append_range(wantedShared, slice.sharedCallees);
    }
  }

  bool isLight(const Slice &shared) const {
    return 2 * shared.weight < thresholds.jobWeight && !sharing[shared.defined.front()].usesLds;
  }

  /// Light slices of one height share a job, as none of them calls another. They must also agree
  /// on what the job takes from its functions as a whole.
  void publishSharedSlices() {
    using Family = std::tuple<unsigned, uint32_t, uint32_t, uint32_t, bool>;
    std::map<uint32_t, unsigned> heights;
    std::map<Family, std::vector<Slice *>> families;
    for (auto &[component, slice] : sharedSlices) {
      unsigned &height = heights[component];
      for (NodeId callee : slice.sharedCallees)
        height = std::max(height, heights.at(sharing.components.of[callee]) + 1);
      NodeId first = slice.defined.front();
      families[{height, program.nodes[first].input, sharing[first].workGroupSize,
                sharing[first].leastWaves, slice.callsEscaped}]
          .push_back(&slice);
    }
    for (const std::vector<Slice *> &family : make_second_range(families)) {
      uint64_t lightWeight = 0;
      for (const Slice *slice : family)
        lightWeight += isLight(*slice) ? slice->weight : 0;
      std::map<uint64_t, Slice> groups;
      for (Slice *slice : family)
        if (isLight(*slice))
          append_range(groups[groupOf(slice->defined.front(), lightWeight)].defined,
                       slice->defined);
        else
          plan.slices.push_back(std::move(*slice));
      for (Slice &group : make_second_range(groups)) {
        group.isShared = true;
        collectMembers(plan, plan.slices.emplace_back(std::move(group)));
      }
    }
  }

  bool needsDebugTypes() const {
    return program.request->target.triple.isAMDGCN() &&
           any_of(program.linkedInputs,
                  [&](uint32_t input) { return program.inputs[input].summary.describesTypes; });
  }

  const Program &program;
  const Sharing &sharing;
  const Thresholds &thresholds;
  Plan &plan;
  std::vector<Slice> slices;
  /// By component of the call graph, and so bottom-up.
  std::map<uint32_t, Slice> sharedSlices;
  std::vector<NodeId> wantedShared;
  DenseMap<NodeId, std::vector<NodeId>> aliases;
};

/// Returns why the image is one slice, if it is.
std::optional<std::string> findWholeImageReason(const Program &program,
                                                const PlanOptions &options) {
  const ImageRequest &request = *program.request;
  if (!options.wholeImageReason.empty())
    return options.wholeImageReason;
  if (request.emitBitcode)
    return "the image is bitcode";
  if (!request.target.triple.isAMDGPU() && !request.target.triple.isNVPTX())
    return "the target is not a GPU";
  for (StringRef argument : request.compile.llvmArguments)
    if (argument.contains("closed-world") || argument.contains("whole-program"))
      return (argument + " needs the whole program").str();
  for (uint32_t input : program.linkedInputs)
    if (StringRef reason = program.inputs[input].summary.wholeImageReason; !reason.empty())
      return (request.inputs[input].origin + " has " + reason).str();
  return std::nullopt;
}

Plan planWholeImage(const Program &program, const PlanOptions &options, std::string reason) {
  Plan plan;
  plan.planned = &program;
  plan.options = options;
  plan.sharing = analyzeSharing(program, options.thresholds, {});
  plan.wholeImage = true;
  Slice slice{.startup = !program.structors.empty(), .reason = std::move(reason)};
  slice.hasKernels = slice.callsEscaped = true;
  for (auto [id, node] : enumerate(program.nodes)) {
    if (!node.live)
      continue;
    slice.members.push_back({static_cast<NodeId>(id), node.root ? Role::Define : Role::Copy});
    slice.weight += node.symbol->isCode() ? node.symbol->weight : 1;
    if (node.root && node.prevails && node.symbol->binding != Binding::Local)
      slice.defined.push_back(id);
  }
  plan.slices.push_back(std::move(slice));
  return plan;
}

Plan planSplitImage(const Program &program, PlanOptions options) {
  // A compile holds the kernel and its callees to such a limit, and warns if it is missed.
  for (auto [id, node] : enumerate(program.nodes))
    if (program.request->compile.isFromPlugin && node.live && node.symbol->kind == Kind::Kernel &&
        node.symbol->limitsRegisters)
      options.selfContained.insert(id);
  Constraints constraints;
  while (true) {
    Plan plan;
    plan.planned = &program;
    plan.options = options;
    plan.sharing = analyzeSharing(program, options.thresholds, constraints);
    if (!constraints.bindsEscaped &&
        any_of(options.selfContained, [&](NodeId id) { return plan.sharing[id].callsEscaped; })) {
      constraints.bindsEscaped = true;
      continue;
    }
    Planner(program, plan).run();
    if (std::vector<NodeId> tables = findCostlyTables(plan); !tables.empty()) {
      constraints.sharedTables.insert(tables.begin(), tables.end());
      continue;
    }
    std::vector<NodeId> wasteful = layOutSharedLds(program, plan);
    if (wasteful.empty())
      return plan;
    constraints.movableLds.insert(wasteful.begin(), wasteful.end());
  }
}

/// A promoted name comes from the symbol and its source file, so that other inputs cannot change
/// it. Only a clash adds a number.
void promoteLocals(const Program &program, Plan &plan) {
  std::vector<bool> usedElsewhere(program.nodes.size());
  for (NodeId id : make_first_range(plan.definingSlice))
    usedElsewhere[id] = true;
  for (NodeId id : make_first_range(plan.ldsAddresses))
    usedElsewhere[id] = true;
  for (const ResolvedStructor &structor : program.structors)
    usedElsewhere[structor.function] = true;
  for (auto [id, node] : enumerate(program.nodes))
    if (node.resolution != id)
      usedElsewhere[node.resolution] = true;

  std::vector<NodeId> promoted;
  for (auto [id, node] : enumerate(program.nodes))
    if (node.live &&
        (!node.prevails || (node.symbol->binding == Binding::Local && usedElsewhere[id])))
      promoted.push_back(id);
  sort(promoted, [&](NodeId a, NodeId b) {
    return std::pair(program.summaryOf(a).sourceOrder(), a) <
           std::pair(program.summaryOf(b).sourceOrder(), b);
  });

  StringSet<> taken;
  for (NodeId id : promoted) {
    const Symbol &symbol = program.symbol(id);
    std::string stem = symbol.valueDigest.empty() ? symbol.name : "constant_" + symbol.valueDigest;
    // PTX allows no dots. Elsewhere a demangler reads past one as a clone's suffix.
    bool isPtx = program.request->target.triple.isNVPTX();
    std::replace_if(stem.begin(), stem.end(), [&](char c) { return isPtx && !isAlnum(c); }, '_');
    stem += (isPtx ? "_$" : ".llvm.") + utostr(xxh3_64bits(program.summaryOf(id).sourceFileName()));
    std::string name = stem;
    for (unsigned copy = 1; program.byName.contains(name) || !taken.insert(name).second; ++copy)
      name = stem + "_" + utostr(copy);
    plan.promotedNames[id] = name;
  }
}

} // namespace

bool Plan::isSelfContained(NodeId kernel) const {
  auto index = definingSlice.find(kernel);
  if (wholeImage || index == definingSlice.end())
    return true;
  const Slice &slice = slices[index->second];
  auto isHere = [&](NodeId id) { return definingSlice.lookup(id) == index->second; };
  return slice.sharedCallees.empty() &&
         (!slice.callsEscaped || all_of(sharing.escapedFunctions, isHere));
}

StringRef Plan::linkName(NodeId node) const {
  if (auto promoted = promotedNames.find(node); promoted != promotedNames.end())
    return promoted->second;
  const Symbol &symbol = program().symbol(node);
  return symbol.binding == Binding::Local ? StringRef() : symbol.name;
}

Plan planSlices(const Program &program, const PlanOptions &options) {
  TimeTraceScope scope("Plan slices");
  std::optional<std::string> reason = findWholeImageReason(program, options);
  Plan plan = reason ? planWholeImage(program, options, *reason) : planSplitImage(program, options);
  // Even an image with nothing in it needs an object that says what it is for.
  if (plan.slices.empty())
    plan.slices.emplace_back();
  for (auto [index, slice] : enumerate(plan.slices))
    for (NodeId id : slice.defined)
      plan.definingSlice[id] = index;
  if (!plan.wholeImage)
    promoteLocals(program, plan);
  // A slice's job must not depend on the order of the link line.
  for (Slice &slice : plan.slices)
    sort(slice.defined, [&](NodeId a, NodeId b) {
      return std::pair(plan.linkName(a), a) < std::pair(plan.linkName(b), b);
    });
  assert(keepsInvariants(plan) && "the plan breaks a rule of slicing");
  return plan;
}

} // namespace offlink::device
