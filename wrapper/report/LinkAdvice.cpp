#include "wrapper/report/Advice.h"

#include "common/abi/KernelName.h"
#include "wrapper/report/Format.h"
#include "wrapper/report/ShortNames.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

std::string nameSliceShortly(const TargetReport &target, size_t index) {
  const device::SliceRecord &slice = target.image.slices[index];
  for (auto [kernel, facts] : zip(target.description.kernels, target.facts))
    if (facts && slice.kernels.size() == 1 && facts->slice == index)
      return kernel.shortName;
  if (slice.kernels.empty() && slice.sharedFunctions.size() == 1)
    return "function " + shortenName(demangled(slice.sharedFunctions.front()));
  return slice.name;
}

Advice adviseOnTime(const Report &report) {
  ArrayRef<Timeline::Phase> phases = report.link.timeline.phases;
  const Timeline::Phase &longest =
      *std::ranges::max_element(phases, {}, &Timeline::Phase::duration);
  Advice advice{"time", "Most time went to " + longest.name.str() + ": " +
                            formatTime(longest.duration) + " of " +
                            formatTime(phases.back().start + phases.back().duration) + "."};
  if (longest.name != Timeline::devicePhase)
    advice.text += " A quicker host linker, such as -fuse-ld=lld, shortens the steps on the host.";
  std::chrono::microseconds slowest{};
  for (const TargetReport &target : report.targets)
    for (auto [index, slice] : enumerate(target.image.slices))
      if (!slice.cached && slice.duration > slowest) {
        slowest = slice.duration;
        advice.target = &target;
        advice.slice = index;
      }
  if (advice.target)
    advice.text += " The slowest slice took " + formatTime(slowest) + ": " +
                   nameSliceShortly(*advice.target, advice.slice) + ".";
  return advice;
}

void adviseOnSlices(const Report &report, const TargetReport &target, std::vector<Advice> &all) {
  MapVector<StringRef, std::vector<size_t>> byCause;
  for (auto [index, slice] : enumerate(target.image.slices)) {
    if (report.cacheResult(slice) == "miss")
      byCause[slice.whyCompiled].push_back(index);
    if (slice.kernels.size() > 1)
      all.push_back({"sharedSlice",
                     formatv("For {0}, {1} kernels are compiled together, on one core, and an "
                             "edit to one recompiles all, because {2}.",
                             target.target.name(), slice.kernels.size(), slice.reason),
                     &target, index});
  }
  for (const auto &[cause, slices] : byCause) {
    std::vector<std::string> names;
    for (size_t slice : ArrayRef(slices).take_front(mostListed))
      names.push_back(nameSliceShortly(target, slice));
    if (slices.size() > mostListed)
      names.push_back(utostr(slices.size() - mostListed) + " more");
    all.push_back({"recompiled", formatv("Compiled for {0}, because {1}: {2}.",
                                         target.target.name(), cause, join(names, "; "))});
  }
}

} // namespace

std::vector<Advice> adviseOnLink(const Report &report) {
  std::vector<Advice> all;
  if (!report.link.timeline.phases.empty())
    all.push_back(adviseOnTime(report));
  for (const TargetReport &target : report.targets)
    adviseOnSlices(report, target, all);
  return all;
}

} // namespace offlink::wrapper
