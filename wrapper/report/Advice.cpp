#include "wrapper/report/Advice.h"
#include "common/abi/KernelName.h"
#include "wrapper/report/Format.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using offlink::device::KernelFacts;

namespace offlink::wrapper {
namespace {

constexpr size_t mostListed = 3;

/// Without what the link or the optimiser has added to a symbol.
std::string nameFunction(StringRef symbol, StringRef kernel) {
  if (symbol == kernel)
    return "the kernel";
  return symbol.starts_with(kernel) ? "its parallel region" : demangled(symbol.split('.').first);
}

std::string listLargestLds(const KernelDescription &kernel, const KernelFacts &facts) {
  std::vector<device::LdsVariable> variables = ldsLayout(kernel, facts);
  std::ranges::sort(variables, {},
                    [](const auto &one) { return std::pair(~one.bytes, one.offset); });
  std::vector<std::string> parts;
  for (const device::LdsVariable &variable : ArrayRef(variables).take_front(mostListed))
    parts.push_back(readableLdsName(variable) + " with " + utostr(variable.bytes));
  return " The largest variables: " + join(parts, ", ") + ".";
}

Advice adviseOnLimit(const Occupancy::Limit &limit, const KernelDescription &kernel,
                     const KernelFacts &facts) {
  const Resources &uses = *kernel.resources;
  unsigned waves = limit.waves + 1, most = limit.mostForNextWave;
  auto atMost = [&](StringRef unit, uint32_t used) {
    return formatv("{0} waves need at most {1} {2}, {3} fewer.", waves, most, unit, used - most)
        .str();
  };
  if (limit.resource == "SGPRs")
    return {"sgprs", atMost("SGPRs", uses.sgprs)};
  if (limit.resource == "LDS")
    return {"lds", atMost("bytes of LDS", uses.ldsBytes) + listLargestLds(kernel, facts)};
  if (limit.resource != "VGPRs")
    return {"workgroup", formatv("Workgroups of {0} leave room for waves unused; those of {1} do "
                                 "not. Set __launch_bounds__ or thread_limit.",
                                 uses.maxWorkgroupSize, most)};
  if (uses.vgprs <= most)
    return {"vgprs",
            "It reserves more VGPRs than it uses, as amdgpu_waves_per_eu or its LDS asks."};
  StringRef hungriest = facts.causes.mostRegisters;
  bool isCallee = !hungriest.empty() && hungriest != kernel.name;
  return {"vgprs",
          atMost("VGPRs", uses.vgprs) +
              (isCallee ? " The most are in " + nameFunction(hungriest, kernel.name) + "." : "")};
}

Advice adviseOnDynamicStack(const KernelFacts &facts) {
  using enum device::BudgetCauses::Unbounded;
  std::string function = nameFunction(facts.causes.unboundedIn, facts.name), cause;
  switch (facts.causes.unbounded) {
  case Recursion:
    cause = function + " is recursive. A loop would bound it.";
    break;
  case PointerCall:
    cause = function + " calls through a pointer. Direct calls, as in a switch, would bound it.";
    break;
  case VariableArray:
    cause = function + " has a variable-length array or alloca. A constant size would bound it.";
    break;
  case UnknownCode:
    cause = function + " is not compiled by this link. Link it as bitcode.";
    break;
  case No:
    cause = "it calls through a pointer. Direct calls, as in a switch, would bound it.";
  }
  return {"dynamicStack", "Its stack has no bound, because " + cause};
}

std::string describeBlocker(const device::OpenMPNote &note, StringRef kernel) {
  std::string function = nameFunction(note.function, kernel);
  std::string place = " in " + function + (note.location.empty() ? "" : " at " + note.location);
  if (note.callee == device::OpenMPNote::throughPointer)
    return "a call through a pointer" + place +
           ". Call the function directly, or inside the parallel region.";
  if (!note.callee.empty())
    return "the call of " + demangled(note.callee) + place +
           ". Move it into the parallel region, or out of the target region.";
  return "the call of " + function +
         ", which writes memory and is not inlined. Inline it, or make the call inside the "
         "parallel region.";
}

void adviseOnGenericMode(const KernelFacts &facts, std::vector<Advice> &all) {
  std::vector<std::string> causes;
  // A write in a function that makes such a call only follows from that call.
  bool namesCall =
      any_of(facts.spmdBlockers, [](const auto &note) { return !note.callee.empty(); });
  for (const device::OpenMPNote &note : facts.spmdBlockers)
    if (std::string cause = describeBlocker(note, facts.name); namesCall != note.callee.empty() &&
                                                               !is_contained(causes, cause) &&
                                                               causes.size() < mostListed)
      causes.push_back(cause);
  if (causes.empty())
    causes.emplace_back("its sequential part. Use a combined construct, such as target teams "
                        "distribute parallel for.");
  for (const std::string &cause : causes)
    all.push_back({"generic", "It stays generic because of " + cause});
}

std::string nameSliceShortly(const Report &report, const device::SliceRecord &slice) {
  for (const TargetReport &target : report.targets)
    for (auto [kernel, facts] : zip(target.description.kernels, target.facts))
      if (facts && slice.kernels.size() == 1 && &target.image.slices[facts->slice] == &slice)
        return kernel.shortName;
  return slice.name;
}

Advice adviseOnTime(const Report &report) {
  ArrayRef<Timeline::Phase> phases = report.link.timeline.phases;
  const Timeline::Phase &longest =
      *std::ranges::max_element(phases, {}, &Timeline::Phase::duration);
  std::string text = "Most time went to " + longest.name.str() + ": " +
                     formatTime(longest.duration) + " of " +
                     formatTime(phases.back().start + phases.back().duration) + ".";
  const device::SliceRecord *slowest = nullptr;
  for (const TargetReport &target : report.targets)
    for (const device::SliceRecord &slice : target.image.slices)
      if (!slice.cached && (!slowest || slice.duration > slowest->duration))
        slowest = &slice;
  if (longest.name == Timeline::devicePhase && slowest)
    text += " The slowest slice took " + formatTime(slowest->duration) + ": " +
            nameSliceShortly(report, *slowest) + ".";
  else if (longest.name != Timeline::devicePhase)
    text += " A quicker host linker, such as -fuse-ld=lld, shortens the steps on the host.";
  return {"time", text};
}

void adviseOnSlices(const Report &report, const TargetReport &target, std::vector<Advice> &all) {
  MapVector<StringRef, std::vector<const device::SliceRecord *>> byCause;
  for (const device::SliceRecord &slice : target.image.slices) {
    if (report.cacheResult(slice) == "miss")
      byCause[slice.whyCompiled].push_back(&slice);
    if (slice.kernels.size() > 1)
      all.push_back(
          {"sharedSlice", formatv("For {0}, {1} kernels are compiled together, on one core, and an "
                                  "edit to one recompiles all, because {2}.",
                                  target.target.name(), slice.kernels.size(), slice.reason)});
  }
  for (const auto &[cause, slices] : byCause) {
    std::vector<std::string> names;
    for (const device::SliceRecord *slice : ArrayRef(slices).take_front(mostListed))
      names.push_back(nameSliceShortly(report, *slice));
    if (slices.size() > mostListed)
      names.push_back(utostr(slices.size() - mostListed) + " more");
    all.push_back({"recompiled", formatv("Compiled for {0}, because {1}: {2}.",
                                         target.target.name(), cause, join(names, "; "))});
  }
}

} // namespace

std::vector<Advice> adviseOnKernel(const KernelDescription &kernel, const KernelFacts *known) {
  const KernelFacts none, &facts = known ? *known : none;
  std::vector<Advice> all;
  if (kernel.mode == "generic")
    adviseOnGenericMode(facts, all);
  if (!kernel.resources)
    return all;
  if (kernel.occupancy)
    for (const Occupancy::Limit &limit : kernel.occupancy->limits)
      if (is_contained(kernel.occupancy->limitedBy(), limit.resource))
        all.push_back(adviseOnLimit(limit, kernel, facts));
  if (facts.causes.frameBytes != 0)
    all.push_back(
        {"scratch",
         formatv("The largest frame, of {0} bytes, is in {1}. {2}", facts.causes.frameBytes,
                 nameFunction(facts.causes.largestFrame, kernel.name),
                 kernel.resources->vgprSpills != 0
                     ? "Registers spill; a smaller largest workgroup would allow more."
                     : "Shrink its local arrays, or index them only by constants.")});
  if (kernel.resources->dynamicStack && known)
    all.push_back(adviseOnDynamicStack(facts));
  return all;
}

std::vector<Advice> adviseOnLink(const Report &report) {
  std::vector<Advice> all;
  if (!report.link.timeline.phases.empty())
    all.push_back(adviseOnTime(report));
  for (const TargetReport &target : report.targets)
    adviseOnSlices(report, target, all);
  return all;
}

} // namespace offlink::wrapper
