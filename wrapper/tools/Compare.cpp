#include "wrapper/tools/Compare.h"

#include "common/abi/Hip.h"
#include "common/abi/KernelName.h"
#include "wrapper/report/Format.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

using Targets = std::map<std::string, BuildTarget>;

uint64_t excess(uint64_t more, uint64_t less) { return more > less ? more - less : 0; }

uint64_t lostScratch(const Resources &from, const Resources &to) {
  if (to.dynamicStack != from.dynamicStack)
    return to.dynamicStack ? Change::unbounded : 0;
  // Beside a dynamic stack the figure is only a part, and a runtime gives at least its default.
  uint32_t leastGiven = from.dynamicStack ? hip::defaultDynamicStackBytes : 0;
  return excess(to.scratchBytes, std::max(from.scratchBytes, leastGiven));
}

std::vector<Change> findChanges(const KernelDescription &before, const KernelDescription &after) {
  std::vector<Change> changes;
  auto note = [&](StringRef what, std::string from, std::string to, uint64_t loss, uint64_t base) {
    if (from != to)
      changes.push_back({what, std::move(from), std::move(to), loss, base});
  };
  auto count = [&](StringRef what, uint64_t from, uint64_t to) {
    note(what, utostr(from), utostr(to), excess(to, from), from);
  };
  if (before.occupancy && after.occupancy && before.occupancy->waves != after.occupancy->waves)
    note("occupancy", formatOccupancy(*before.occupancy), formatOccupancy(*after.occupancy),
         excess(before.occupancy->waves, after.occupancy->waves), before.occupancy->waves);
  if (before.resources && after.resources) {
    const Resources &from = *before.resources, &to = *after.resources;
    note("scratch", formatScratch(from), formatScratch(to), lostScratch(from, to),
         from.scratchBytes);
    note("spills", formatSpills(from), formatSpills(to),
         excess(to.vgprSpills, from.vgprSpills) + excess(to.sgprSpills, from.sgprSpills),
         uint64_t(from.vgprSpills) + from.sgprSpills);
    count("vgprs", from.vgprs, to.vgprs);
    count("agprs", from.agprs, to.agprs);
    count("sgprs", from.sgprs, to.sgprs);
    count("lds", from.ldsBytes, to.ldsBytes);
    note("workgroup", utostr(from.maxWorkgroupSize), utostr(to.maxWorkgroupSize),
         excess(from.maxWorkgroupSize, to.maxWorkgroupSize), from.maxWorkgroupSize);
  }
  if (before.codeBytes != 0 && after.codeBytes != 0)
    count("code", before.codeBytes, after.codeBytes);
  if (!before.mode.empty() && !after.mode.empty())
    note("mode", before.mode.str(), after.mode.str(),
         after.mode == "generic" ? Change::unbounded : 0, 0);
  return changes;
}

/// Pairs all targets that can serve one GPU, unless both builds have both. One that is left over is
/// paired with another of its processor, and if each file has only one target, those two always
/// are.
std::vector<TargetComparison> pairTargets(const Targets &before, const Targets &after) {
  std::vector<TargetComparison> targets;
  auto isPaired = [&](std::string TargetComparison::*side, StringRef name) {
    return any_of(targets, [&](const TargetComparison &pair) { return pair.*side == name; });
  };
  for (const auto &[newName, now] : after)
    for (const auto &[oldName, old] : before)
      if (oldName == newName ||
          (now.target.merge(old.target) && !(before.contains(newName) && after.contains(oldName))))
        targets.push_back({oldName, newName});
  for (const auto &[newName, now] : after) {
    for (const auto &[oldName, old] : before)
      if (!isPaired(&TargetComparison::after, newName) &&
          !isPaired(&TargetComparison::before, oldName) &&
          (now.target.processor == old.target.processor || before.size() + after.size() == 2))
        targets.push_back({oldName, newName});
    if (!isPaired(&TargetComparison::after, newName))
      targets.push_back({"", newName});
  }
  sort(targets, [](const auto &a, const auto &b) {
    return std::tie(a.after, a.before) < std::tie(b.after, b.before);
  });
  for (const std::string &oldName : make_first_range(before))
    if (!isPaired(&TargetComparison::before, oldName))
      targets.push_back({oldName, ""});
  return targets;
}

/// A target that leaves a feature unset may be replaced by one for each setting.
bool isServed(const TargetId &old, ArrayRef<const TargetId *> targets) {
  if (any_of(targets, [&](const TargetId *now) { return now->fits(old); }))
    return true;
  for (const TargetId *now : targets)
    for (const std::string &feature : make_first_range(now->features))
      if (isTargetIdFeature(feature) && !old.features.contains(feature)) {
        TargetId on = old, off = old;
        on.features[feature] = true;
        off.features[feature] = false;
        return isServed(on, targets) && isServed(off, targets);
      }
  return false;
}

void findLosses(const Targets &before, const Targets &after, BuildComparison &result) {
  std::vector<const TargetId *> all;
  StringMap<SmallVector<const TargetId *>> byFunction;
  for (const BuildTarget &now : make_second_range(after)) {
    all.push_back(&now.target);
    for (const KernelDescription &kernel : now.kernels)
      if (auto &targets = byFunction[KernelName(kernel.name).function];
          !is_contained(targets, &now.target))
        targets.push_back(&now.target);
  }
  for (const auto &[name, old] : before) {
    if (!isServed(old.target, all)) {
      result.lostTargets.push_back(name);
      continue;
    }
    for (const KernelDescription &kernel : old.kernels)
      if (auto now = byFunction.find(KernelName(kernel.name).function);
          now != byFunction.end() && !isServed(old.target, now->second))
        result.partlyLostTargets[name].push_back(&kernel);
  }
}

void compareKernels(const BuildTarget &before, const BuildTarget &after, TargetComparison &target) {
  for (const KernelPair &pair : matchKernels(before, after)) {
    Comparison &kernel = target.kernels.emplace_back(Comparison{pair});
    if (pair.before && pair.after)
      kernel.changes = findChanges(*pair.before, *pair.after);
    const BuildTarget &side = pair.after ? after : before;
    kernel.holders = side.holders[&kernel.latest() - side.kernels.data()];
  }
}

} // namespace

StringRef Comparison::status() const {
  if (!kernels.before || !kernels.after)
    return kernels.after ? "added" : "removed";
  return changes.empty() ? "unchanged" : "changed";
}

bool Comparison::isWorse() const {
  return any_of(changes, [](const Change &change) { return change.isWorse(); });
}

std::string TargetComparison::name() const {
  if (before.empty() || after.empty())
    return before + after + (after.empty() ? " (removed)" : " (added)");
  return before == after ? after : before + " -> " + after;
}

size_t TargetComparison::count(StringRef status) const {
  return count_if(kernels, [&](const Comparison &kernel) { return kernel.status() == status; });
}

BuildComparison compare(const Build &before, const Build &after) {
  BuildComparison result{pairTargets(before.targets, after.targets)};
  const BuildTarget none{{"", ""}};
  for (TargetComparison &target : result.targets)
    compareKernels(target.before.empty() ? none : before.targets.at(target.before),
                   target.after.empty() ? none : after.targets.at(target.after), target);
  findLosses(before.targets, after.targets, result);
  return result;
}

} // namespace offlink::wrapper
