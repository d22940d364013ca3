#include "common/Errors.h"
#include "common/abi/Hip.h"
#include "common/abi/KernelName.h"
#include "wrapper/report/Format.h"
#include "wrapper/tools/Arguments.h"
#include "wrapper/tools/Commands.h"
#include "wrapper/tools/Inventory.h"
#include "wrapper/tools/MatchKernels.h"

#include "llvm/ADT/StringExtras.h"

#include <map>
#include <set>

using namespace llvm;

namespace offlink::wrapper {
namespace {

constexpr Syntax syntax = {"diff",
                           R"(usage: offlink diff [OPTIONS] OLD NEW

Compares two programs, libraries or code objects kernel by kernel. OpenMP kernels are matched even
if their lines or files have moved.

  --fail-on LIST        exit with 1 if a kernel gets worse in any of: occupancy, scratch, spills,
                        vgprs, agprs, sgprs, lds, code, mode, workgroup; or is added or removed
  --fail-on-regression  the same as --fail-on occupancy,scratch
  --arch ARCH           compare only the images that run on ARCH; may be repeated
  --full-names          show whole names instead of short ones
  --json                write JSON, with the unchanged kernels too
)",
                           "--fail-on-regression --full-names --json",
                           "--fail-on --arch",
                           2,
                           2};

constexpr StringLiteral conditions[] = {"occupancy", "scratch",   "spills", "vgprs",
                                        "agprs",     "sgprs",     "lds",    "code",
                                        "mode",      "workgroup", "added",  "removed"};

struct Change {
  StringRef what;
  std::string before, after;
  bool isWorse;
};

struct Comparison {
  KernelPair kernels;
  std::vector<Change> changes;

  StringRef status() const {
    if (!kernels.before || !kernels.after)
      return kernels.after ? "added" : "removed";
    return changes.empty() ? "unchanged" : "changed";
  }
  bool meets(StringRef condition) const {
    return condition == status() || any_of(changes, [&](const Change &change) {
             return change.what == condition && change.isWorse;
           });
  }
};

struct TargetComparison {
  /// Either is empty if only one file has the target.
  std::string before, after;
  std::vector<Comparison> kernels;

  std::string name() const {
    if (before.empty() || after.empty())
      return before + after + (after.empty() ? " (removed)" : " (added)");
    return before == after ? after : before + " -> " + after;
  }
};

std::vector<Change> findChanges(const KernelDescription &before, const KernelDescription &after) {
  std::vector<Change> changes;
  auto note = [&](StringRef what, std::string from, std::string to, bool isWorse) {
    if (from != to)
      changes.push_back({what, std::move(from), std::move(to), isWorse});
  };
  auto count = [&](StringRef what, uint64_t from, uint64_t to) {
    note(what, utostr(from), utostr(to), to > from);
  };
  if (before.occupancy && after.occupancy && before.occupancy->waves != after.occupancy->waves)
    note("occupancy", formatOccupancy(*before.occupancy), formatOccupancy(*after.occupancy),
         after.occupancy->waves < before.occupancy->waves);
  if (before.resources && after.resources) {
    const Resources &from = *before.resources, &to = *after.resources;
    // Beside a dynamic stack the figure is only a part, and a runtime gives at least its default.
    uint32_t leastGiven = from.dynamicStack ? hip::defaultDynamicStackBytes : 0;
    note("scratch", formatScratch(from), formatScratch(to),
         to.dynamicStack == from.dynamicStack
             ? to.scratchBytes > std::max(from.scratchBytes, leastGiven)
             : to.dynamicStack);
    note("spills", formatSpills(from), formatSpills(to),
         to.vgprSpills > from.vgprSpills || to.sgprSpills > from.sgprSpills);
    count("vgprs", from.vgprs, to.vgprs);
    count("agprs", from.agprs, to.agprs);
    count("sgprs", from.sgprs, to.sgprs);
    count("lds", from.ldsBytes, to.ldsBytes);
    note("workgroup", utostr(from.maxWorkgroupSize), utostr(to.maxWorkgroupSize),
         to.maxWorkgroupSize < from.maxWorkgroupSize);
  }
  if (before.codeBytes != 0 && after.codeBytes != 0)
    count("code", before.codeBytes, after.codeBytes);
  if (!before.mode.empty() && !after.mode.empty())
    note("mode", before.mode.str(), after.mode.str(), after.mode == "generic");
  return changes;
}

struct TargetKernels {
  TargetId target;
  std::vector<const KernelDescription *> kernels;
};
using KernelsByTarget = std::map<std::string, TargetKernels>;

KernelsByTarget groupKernels(const Inventory &inventory) {
  KernelsByTarget groups;
  for (const ListedImage &image : inventory.images)
    append_range(
        groups.try_emplace(image.target.name(), TargetKernels{image.target}).first->second.kernels,
        make_pointer_range(image.description.kernels));
  return groups;
}

/// Pairs all targets that can serve one GPU. One that is left over is paired with another of its
/// processor, and if each file has only one target, those two always are.
std::vector<TargetComparison> pairTargets(const KernelsByTarget &before,
                                          const KernelsByTarget &after) {
  std::vector<TargetComparison> targets;
  auto isPaired = [&](std::string TargetComparison::*side, StringRef name) {
    return any_of(targets, [&](const TargetComparison &pair) { return pair.*side == name; });
  };
  for (const auto &[newName, now] : after)
    for (const auto &[oldName, old] : before)
      if (now.target.merge(old.target))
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

ArrayRef<const KernelDescription *> kernelsOf(const KernelsByTarget &groups,
                                              const std::string &target) {
  return target.empty() ? ArrayRef<const KernelDescription *>()
                        : ArrayRef(groups.at(target).kernels);
}

std::vector<TargetComparison> compare(const Inventory &oldFile, const Inventory &newFile) {
  KernelsByTarget before = groupKernels(oldFile), after = groupKernels(newFile);
  std::vector<TargetComparison> targets = pairTargets(before, after);
  for (TargetComparison &target : targets)
    for (const KernelPair &pair :
         matchKernels(kernelsOf(before, target.before), kernelsOf(after, target.after)))
      target.kernels.push_back({pair, pair.before && pair.after
                                          ? findChanges(*pair.before, *pair.after)
                                          : std::vector<Change>()});
  return targets;
}

struct Total {
  StringRef what;
  uint64_t before = 0, after = 0;
};

/// Over all kernels of each side.
std::array<Total, 6> totalsOf(const TargetComparison &target) {
  std::array<Total, 6> totals = {
      {{"vgprs"}, {"sgprs"}, {"spills"}, {"scratch"}, {"lds"}, {"code"}}};
  auto add = [&](const KernelDescription *kernel, uint64_t Total::*side) {
    if (!kernel)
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

void printKernel(const Comparison &kernel, bool showsFullNames) {
  auto [before, after] = kernel.kernels;
  auto fullName = [](const KernelDescription *side) { return KernelName(side->name).readable(); };
  auto name = [&](const KernelDescription *side) {
    return printable(showsFullNames ? fullName(side) : side->shortName);
  };
  outs() << "  " << kernel.status() << ": " << name(after ? after : before) << '\n';
  if (before && after && fullName(before) != fullName(after))
    outs() << "    was " << name(before) << '\n';
  for (const Change &change : kernel.changes)
    outs() << "    " << change.what << ": " << change.before << " -> " << change.after
           << (change.isWorse ? "  worse\n" : "\n");
}

void printText(ArrayRef<TargetComparison> targets, bool showsFullNames) {
  for (const TargetComparison &target : targets) {
    outs() << printable(target.name()) << ": ";
    interleaveComma(std::array{"changed", "added", "removed", "unchanged"}, outs(),
                    [&](StringRef status) {
                      outs() << count_if(target.kernels,
                                         [&](const auto &one) { return one.status() == status; })
                             << ' ' << status;
                    });
    outs() << '\n';
    for (const Comparison &kernel : target.kernels)
      if (kernel.status() != "unchanged")
        printKernel(kernel, showsFullNames);
    printTotals(target);
  }
}

void writeKernel(json::OStream &json, const Comparison &kernel) {
  json.attribute("status", kernel.status());
  json::Array changed, worse;
  for (const Change &change : kernel.changes) {
    changed.push_back(change.what);
    if (change.isWorse)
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

void printJson(ArrayRef<TargetComparison> targets) {
  json::OStream json(outs(), 2);
  json.object([&] {
    json.attributeArray("targets", [&] {
      for (const TargetComparison &target : targets)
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

/// Fails for each --fail-on condition that a kernel meets, or if nothing could be compared.
Error checkGate(ArrayRef<TargetComparison> targets, ArrayRef<StringRef> failOn) {
  std::vector<std::string> faults;
  for (StringRef condition : conditions) {
    size_t count = 0;
    for (const TargetComparison &target : targets)
      count += count_if(target.kernels, [&](const auto &one) { return one.meets(condition); });
    if (count != 0 && is_contained(failOn, condition))
      faults.push_back(condition.str() + " (" + countOf(count, "kernel") + ")");
  }
  if (!faults.empty())
    return failure("regression: " + join(faults, ", "));
  if (!failOn.empty() && all_of(targets, [](const TargetComparison &target) {
        return target.before.empty() || target.after.empty();
      }))
    return failure("cannot check for regressions: the files have no target in common");
  return Error::success();
}

/// Fails if --fail-on names a figure that the file does not state.
Error checkFigures(const Inventory &inventory, ArrayRef<StringRef> failOn) {
  auto has = [](const KernelDescription &kernel, StringRef condition) {
    if (condition == "added" || condition == "removed")
      return true;
    return condition == "occupancy" ? kernel.occupancy.has_value() : kernel.resources.has_value();
  };
  for (StringRef condition : failOn)
    if (none_of(inventory.images, [&](const ListedImage &image) {
          return image.description.listsKernels &&
                 all_of(image.description.kernels, [&](auto &one) { return has(one, condition); });
        }))
      return fileFailure(inventory.path, "cannot check '" + condition +
                                             "': that needs a linked code object for a known "
                                             "AMD GPU");
  return Error::success();
}

Error diff(const Arguments &arguments) {
  std::vector<StringRef> failOn = arguments.list("--fail-on");
  for (StringRef condition : failOn)
    if (!is_contained(conditions, condition))
      return arguments.misuse("--fail-on does not know '" + condition + "'");
  if (arguments.has("--fail-on-regression"))
    append_values(failOn, "occupancy", "scratch");

  std::array<Inventory, 2> files;
  for (auto [file, path] : zip(files, arguments.files)) {
    if (Error error = readImages(path, arguments.list("--arch")).moveInto(file))
      return error;
    if (Error error = checkFigures(file, failOn))
      return error;
  }
  std::vector<TargetComparison> targets = compare(files[0], files[1]);
  if (arguments.has("--json"))
    printJson(targets);
  else
    printText(targets, arguments.has("--full-names"));
  outs().flush();
  return checkGate(targets, failOn);
}

} // namespace

Error diffCommand(ArrayRef<const char *> arguments) {
  return Arguments::parse(syntax, arguments, diff);
}

} // namespace offlink::wrapper
