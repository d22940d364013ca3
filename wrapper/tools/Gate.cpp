#include "wrapper/tools/Gate.h"

#include "common/Errors.h"
#include "wrapper/report/Format.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

constexpr StringLiteral figures[] = {"occupancy", "scratch", "spills", "vgprs",    "agprs",
                                     "sgprs",     "lds",     "code",   "workgroup"};
constexpr StringLiteral otherConditions[] = {"mode", "added", "removed"};

bool isStatus(StringRef condition) { return is_contained(statuses, condition); }

/// "occupancy (2 kernels), as in solve for gfx90a", or nothing if no kernel `meets` it.
void addFault(const BuildComparison &comparison, StringRef what,
              function_ref<bool(const Comparison &)> meets, std::vector<std::string> &faults) {
  size_t count = 0;
  std::string example;
  for (const TargetComparison &target : comparison.targets)
    for (const Comparison &kernel : target.kernels)
      if (meets(kernel) && count++ == 0)
        example = kernel.latest().shortName + " for " + target.name();
  if (count != 0)
    faults.push_back(what.str() + " (" + countOf(count, "kernel") + "), as in " + example);
}

bool isPair(const Comparison &kernel) { return kernel.kernels.before && kernel.kernels.after; }

bool hasLostFigures(const Comparison &kernel) {
  auto [before, after] = kernel.kernels;
  return isPair(kernel) && before->resources && !after->resources;
}

void findGaps(const BuildComparison &comparison, std::vector<std::string> &faults) {
  auto hasPairs = [](const TargetComparison &target) { return any_of(target.kernels, isPair); };
  for (const std::string &target : comparison.lostTargets)
    faults.push_back("lost target " + target);
  for (const auto &[target, kernels] : comparison.partlyLostTargets)
    faults.push_back("lost target " + target + " (" + countOf(kernels.size(), "kernel") +
                     "), as in " + kernels.front()->shortName);
  // By old target, which may have several successors.
  std::map<std::string, bool> isCompared;
  for (const TargetComparison &target : comparison.targets)
    if (!target.after.empty() && !target.before.empty() && !target.kernels.empty())
      isCompared[target.before] |= hasPairs(target);
  for (const auto &[target, compared] : isCompared)
    if (!compared)
      faults.push_back("no kernel in common for " + target);
  if (faults.empty() && none_of(comparison.targets, hasPairs))
    faults.emplace_back("nothing to compare");
}

} // namespace

Expected<Gate> Gate::parse(const Arguments &arguments) {
  Gate gate;
  gate.conditions = arguments.list("--fail-on");
  for (StringRef condition : gate.conditions)
    if (!is_contained(figures, condition) && !is_contained(otherConditions, condition))
      return arguments.misuse("--fail-on does not know '" + condition + "'");
  if (arguments.has("--fail-on-regression"))
    append_values(gate.conditions, "occupancy", "scratch");
  for (StringRef item : arguments.list("--tolerance")) {
    auto [figure, amount] = item.split('=');
    if (!is_contained(figures, figure))
      return arguments.misuse("--tolerance does not know '" + figure + "'");
    Tolerance &tolerance = gate.tolerances[figure];
    tolerance.isPercentage = amount.consume_back("%");
    if (amount.getAsDouble(tolerance.amount) || !std::isfinite(tolerance.amount) ||
        tolerance.amount < 0)
      return arguments.misuse("--tolerance needs a number or a percentage in '" + item + "'");
  }
  return gate;
}

bool Gate::tolerates(const Change &change) const {
  constexpr double hundred = 100;
  Tolerance allowed = tolerances.lookup(change.what);
  return change.loss != Change::unbounded &&
         double(change.loss) * hundred <=
             allowed.amount * (allowed.isPercentage ? double(change.base) : hundred);
}

bool Gate::needsFigures() const { return !all_of(conditions, isStatus); }

Error Gate::checkFigures(const Build &build) const {
  for (StringRef condition : conditions) {
    auto states = [&](const KernelDescription &kernel) {
      return isStatus(condition) || (condition == "occupancy" ? kernel.occupancy.has_value()
                                                              : kernel.resources.has_value());
    };
    if (!build.targets.empty() &&
        none_of(make_second_range(build.targets),
                [&](const BuildTarget &target) { return any_of(target.kernels, states); }))
      return fileFailure(build.name, "cannot check '" + condition +
                                         "': that needs a linked code object for a known AMD GPU");
  }
  return Error::success();
}

std::vector<std::string> Gate::judge(BuildComparison &comparison) const {
  for (TargetComparison &target : comparison.targets)
    for (Comparison &kernel : target.kernels)
      for (Change &change : kernel.changes) {
        change.isTolerated = change.isWorse() && tolerates(change);
        change.isRegression =
            change.isWorse() && !change.isTolerated && is_contained(conditions, change.what);
      }
  std::vector<std::string> faults;
  if (!isOn())
    return faults;
  findGaps(comparison, faults);
  if (needsFigures())
    addFault(comparison, "no longer linked", hasLostFigures, faults);
  for (StringRef condition : concat<const StringLiteral>(figures, otherConditions))
    if (is_contained(conditions, condition))
      addFault(
          comparison, condition,
          [&](const Comparison &kernel) {
            return kernel.status() == condition ||
                   any_of(kernel.changes, [&](const Change &change) {
                     return change.what == condition && change.isRegression;
                   });
          },
          faults);
  return faults;
}

} // namespace offlink::wrapper
