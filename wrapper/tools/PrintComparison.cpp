#include "wrapper/tools/PrintComparison.h"

#include "common/abi/KernelName.h"
#include "wrapper/report/KernelJson.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

struct Total {
  StringRef what;
  uint64_t before = 0, after = 0;
};

/// Over all kernels of each side.
std::array<Total, 6> totalsOf(const TargetComparison &target) {
  std::array<Total, 6> totals = {
      {{"vgprs"}, {"sgprs"}, {"spills"}, {"scratch"}, {"lds"}, {"code"}}};
  DenseSet<const KernelDescription *> counted;
  auto add = [&](const KernelDescription *kernel, uint64_t Total::*side) {
    if (!kernel || !counted.insert(kernel).second)
      return;
    Resources uses = kernel->resources.value_or(Resources());
    const uint64_t figures[] = {uses.vgprs,        uses.sgprs,    uses.vgprSpills + uses.sgprSpills,
                                uses.scratchBytes, uses.ldsBytes, kernel->codeBytes};
    for (auto [total, figure] : zip_equal(totals, figures))
      total.*side += figure;
  };
  for (const Comparison &kernel : target.kernels) {
    add(kernel.kernels.before, &Total::before);
    add(kernel.kernels.after, &Total::after);
  }
  return totals;
}

void printTotals(const TargetComparison &target) {
  std::vector<std::string> parts;
  for (const Total &total : totalsOf(target))
    if (total.before != 0 || total.after != 0)
      parts.push_back(total.what.str() + " " + utostr(total.before) +
                      (total.before == total.after ? "" : " -> " + utostr(total.after)));
  if (!parts.empty())
    outs() << "  totals: " << join(parts, ", ") << '\n';
}

void printKernel(const Comparison &kernel, const ComparisonStyle &style) {
  auto [before, after] = kernel.kernels;
  outs() << "  " << kernel.status() << ": " << printable(style.nameOf(kernel.latest())) << '\n';
  if (before && after && KernelName(before->name).readable() != KernelName(after->name).readable())
    outs() << "    was " << printable(style.nameOf(*before)) << '\n';
  if (style.showsFiles && !kernel.holders.empty())
    outs() << "    in " << printable(kernel.holders.front()) << '\n';
  for (const Change &change : kernel.changes)
    outs() << "    " << change.what << ": " << printable(change.before + " -> " + change.after)
           << (change.isTolerated ? "  worse, within the tolerance\n"
               : change.isWorse() ? "  worse\n"
                                  : "\n");
}

void writeKernel(json::OStream &json, const Comparison &kernel) {
  json.attribute("status", kernel.status());
  json::Array changed, worse;
  for (const Change &change : kernel.changes) {
    changed.push_back(change.what);
    if (change.isWorse())
      worse.push_back(change.what);
  }
  json.attribute("changed", std::move(changed));
  json.attribute("worse", std::move(worse));
  auto writeSide = [&](StringRef key, const KernelDescription *side) {
    if (side)
      json.attributeObject(key, [&] { writeKernelFields(json, *side); });
    else
      json.attribute(key, nullptr);
  };
  writeSide("old", kernel.kernels.before);
  writeSide("new", kernel.kernels.after);
}

} // namespace

std::string ComparisonStyle::nameOf(const KernelDescription &kernel) const {
  return showsFullNames ? KernelName(kernel.name).readable() : kernel.shortName;
}

void printComparison(const BuildComparison &comparison, const ComparisonStyle &style) {
  if (comparison.targets.empty())
    outs() << "no kernels\n";
  for (const TargetComparison &target : comparison.targets) {
    outs() << printable(target.name()) << ": ";
    interleaveComma(statuses, outs(),
                    [&](StringRef status) { outs() << target.count(status) << ' ' << status; });
    outs() << '\n';
    for (const Comparison &kernel : target.kernels)
      if (kernel.status() != "unchanged")
        printKernel(kernel, style);
    printTotals(target);
  }
}

void printComparisonAsJson(const BuildComparison &comparison, ArrayRef<std::string> faults) {
  json::OStream json(outs(), 2);
  json.object([&] {
    json.attribute("regressions", json::Array(map_range(faults, jsonText)));
    json.attribute("lostTargets", json::Array(map_range(comparison.lostTargets, jsonText)));
    json.attributeArray("targets", [&] {
      for (const TargetComparison &target : comparison.targets)
        json.object([&] {
          json.attribute("old", jsonTextOrNull(target.before));
          json.attribute("new", jsonTextOrNull(target.after));
          json.attributeObject("totals", [&] {
            for (const Total &total : totalsOf(target))
              json.attribute(total.what, json::Object{{"old", total.before}, {"new", total.after}});
          });
          json.attributeArray("kernels", [&] {
            for (const Comparison &kernel : target.kernels)
              json.object([&] { writeKernel(json, kernel); });
          });
        });
    });
  });
  outs() << '\n';
}

} // namespace offlink::wrapper
