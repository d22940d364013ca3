#include "wrapper/report/Report.h"

#include "common/Errors.h"
#include "common/Files.h"
#include "common/abi/KernelName.h"
#include "common/format/DescribeImage.h"
#include "wrapper/report/Format.h"
#include "wrapper/report/ShortNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

constexpr StringLiteral movedToStack = "OMP110", movedToLds = "OMP111";

/// The JIT's bitcode has no mode that describeImage could read.
StringRef modeName(device::OpenMPMode mode) {
  constexpr StringLiteral names[] = {"", "SPMD", "SPMDized", "generic", "generic"};
  return names[static_cast<size_t>(mode)];
}

Expected<TargetReport> describeTarget(const device::ImageRequest &request,
                                      const device::Image &image) {
  TargetReport report{.target = request.target,
                      .image = image,
                      .openMPRuntime = request.openMPRuntime,
                      .whyThatRuntime = request.whyThatRuntime};
  if (Error error = describeImage(image.contents->getBuffer()).moveInto(report.description))
    return error;
  giveShortNames(report.description.kernels);
  StringMap<const device::KernelFacts *> factsByName;
  for (const device::KernelFacts &facts : image.kernels)
    factsByName[facts.name] = &facts;
  for (KernelDescription &kernel : report.description.kernels) {
    const device::KernelFacts *facts = report.facts.emplace_back(factsByName.lookup(kernel.name));
    if (facts && kernel.mode.empty())
      kernel.mode = modeName(facts->mode);
  }
  for (const device::TakenInput &taken : image.takenInputs)
    report.members.push_back(
        explainMember(request.inputs[taken.input].origin, taken.symbol, taken.neededBy));
  return report;
}

bool isGlobalized(const device::LdsVariable &variable) {
  return StringRef(variable.name).split('.').first.rtrim("0123456789") == "_shared";
}

std::string format(const Report &report, StringRef path) {
  std::string extension = sys::path::extension(path).lower();
  if (extension == ".json")
    return formatJson(report, 2) + "\n";
  return extension == ".html" || extension == ".htm" ? formatHtml(formatJson(report, 0))
                                                     : formatText(report);
}

Error completeAndWrite(Report &report, ArrayRef<std::string> paths) {
  for (auto [request, image] : zip(report.link.requests, report.link.results)) {
    Expected<TargetReport> target = describeTarget(request, image);
    if (!target)
      return createFileError(paths.front(), target.takeError());
    report.targets.push_back(std::move(*target));
  }
  for (const std::string &path : paths)
    if (Error error = writeFile(path, format(report, path)))
      return error;
  return Error::success();
}

} // namespace

StringRef Report::cacheResult(const device::SliceRecord &slice) const {
  if (!link.usesCache)
    return "off";
  return slice.cached ? "hit" : "miss";
}

std::vector<device::LdsVariable> ldsLayout(const KernelDescription &kernel,
                                           const device::KernelFacts &facts) {
  std::vector<device::LdsVariable> layout = facts.lds;
  uint64_t end = 0;
  for (const device::LdsVariable &variable : layout)
    end = std::max(end, variable.offset + variable.bytes);
  if (kernel.resources && kernel.resources->ldsBytes > end)
    layout.push_back({"", end, kernel.resources->ldsBytes - end});
  return layout;
}

std::string readableLdsName(const device::LdsVariable &variable) {
  if (variable.name.empty())
    return "(local variables or padding, added by the back end)";
  if (isGlobalized(variable))
    return "(globalized variable)";
  return KernelName(variable.name).readable();
}

std::vector<device::OpenMPNote> globalizedVariables(const device::KernelFacts &facts) {
  std::vector<device::OpenMPNote> notes = facts.globalizedVariables, unclaimed = notes;
  for (const device::LdsVariable &variable : make_filter_range(facts.lds, isGlobalized)) {
    std::string size = " " + countOf(variable.bytes, "byte") + " ";
    auto note = find_if(unclaimed, [&](const device::OpenMPNote &one) {
      return one.id == movedToLds && StringRef(one.text).contains(size);
    });
    if (note != unclaimed.end())
      unclaimed.erase(note);
    else
      notes.push_back({movedToLds.str(), "The compile gave it" + size + "of LDS.", facts.name, ""});
  }
  return notes;
}

StringRef placementOf(const device::OpenMPNote &note) {
  if (note.id == movedToStack)
    return "stack";
  return note.id == movedToLds ? "LDS" : "heap";
}

Error Timeline::time(StringRef name, function_ref<Error()> step) {
  using namespace std::chrono;
  auto elapsed = [&] { return duration_cast<microseconds>(steady_clock::now() - origin); };
  microseconds start = elapsed();
  Error error = step();
  phases.push_back({name, start, elapsed() - start});
  return error;
}

std::chrono::microseconds Timeline::deviceStart() const {
  auto phase = std::ranges::find(phases, devicePhase, &Phase::name);
  return phase == phases.end() ? std::chrono::microseconds() : phase->start;
}

Error writeReports(ArrayRef<std::string> paths, const LinkRecord &link, Error outcome) {
  if (paths.empty())
    return outcome;
  std::vector<std::string> messages;
  visitErrors(outcome, [&](const ErrorInfoBase &one) { messages.push_back(one.message()); });
  Report report{link, join(messages, "\n"), explainHostMembers(link)};
  return joinErrors(std::move(outcome), completeAndWrite(report, paths));
}

} // namespace offlink::wrapper
