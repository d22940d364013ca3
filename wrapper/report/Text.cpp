#include "common/abi/KernelName.h"
#include "wrapper/report/Advice.h"
#include "wrapper/report/Format.h"
#include "wrapper/report/Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace llvm;
using offlink::device::KernelFacts;

namespace offlink::wrapper {
namespace {

std::string describeNote(const device::OpenMPNote &note) {
  std::string where = note.location.empty() ? "" : note.location + ", ";
  return where + "in " + KernelName(note.function).readable() + ": " + note.text +
         (note.id.empty() ? "" : " [" + note.id + "]");
}

class Printer {
public:
  Printer(const Report &report, raw_ostream &out) : report(report), out(out) {}

  void print() {
    out << "Link of " << printable(report.link.output) << '\n';
    if (!report.error.empty())
      for (StringRef line : split(report.error, '\n'))
        field("failed", line);
    for (const Timeline::Phase &phase : report.link.timeline.phases)
      field(phase.name, formatTime(phase.duration));
    for (const Advice &advice : adviseOnLink(report))
      field("advice", advice.text);
    printMembers("Archive members with device code", report.members);
    for (const TargetReport &target : report.targets)
      printTarget(target);
  }

private:
  void field(StringRef label, const Twine &value) {
    constexpr unsigned labelWidth = 17;
    out << "  " << left_justify(label, labelWidth) << printable(value.str()) << '\n';
  }

  void printMembers(StringRef heading, ArrayRef<MemberReport> members) {
    if (!members.empty())
      out << '\n' << heading << '\n';
    for (const MemberReport &member : members)
      field(member.taken ? "taken" : "left", member.member + ": " + member.reason);
  }

  void printTarget(const TargetReport &target) {
    const std::vector<device::SliceRecord> &slices = target.image.slices;
    out << "\n== " << target.target.name() << ": "
        << countOf(target.description.kernels.size(), "kernel") << " in "
        << countOf(slices.size(), "slice") << ", "
        << count_if(slices, [](const auto &slice) { return slice.cached; }) << " from the cache; "
        << target.image.contents->getBufferSize() << " bytes\n\n";
    printKernelTable(out, target.description.kernels, Names::Short);
    for (const device::Replan &replan : target.image.replans)
      out << "\nReplanned: " << printable(replan.describe()) << '\n';
    if (!target.openMPRuntime.empty())
      out << "\nOpenMP runtime: " << target.openMPRuntime << ", as "
          << printable(target.whyThatRuntime) << '\n';
    if (!target.image.supplied.empty())
      out << "\nSupplied by offlink: " << join(map_range(target.image.supplied, demangled), ", ")
          << '\n';
    printMembers("Members taken for device symbols", target.members);
    for (auto [kernel, facts] : zip(target.description.kernels, target.facts)) {
      out << '\n' << printable(kernel.shortName) << '\n';
      if (std::string name = KernelName(kernel.name).readable(); name != kernel.shortName)
        field("name", name);
      for (const Advice &advice : adviseOnKernel(kernel, facts))
        field("advice", advice.text);
      field("symbol", kernel.name);
      if (facts)
        printSource(kernel, *facts);
      printResources(kernel, facts);
      if (!facts)
        continue;
      for (const device::LdsVariable &variable : ldsLayout(kernel, *facts))
        field("", Twine(variable.bytes) + " bytes at " + Twine(variable.offset) + ": " +
                      readableLdsName(variable));
      printSlice(facts->slice, slices[facts->slice]);
    }
  }

  void printSource(const KernelDescription &kernel, const KernelFacts &facts) {
    std::string line = facts.line != 0 ? ":" + utostr(facts.line) : "";
    field("source", facts.sourceFile + line + ", in " + facts.origin);
    bool isCustom = facts.mode == device::OpenMPMode::CustomStateMachine;
    if (!kernel.mode.empty())
      field("mode", kernel.mode + (isCustom ? ", with a custom state machine" : ""));
    if (facts.mode != device::OpenMPMode::NotOpenMP)
      field("lean", facts.isLean() ? "yes" : "no, because of " + facts.leanObstacle);
    for (const device::OpenMPNote &note : facts.spmdBlockers)
      field("blocks SPMD", describeNote(note));
    for (const device::OpenMPNote &note : globalizedVariables(facts))
      field("globalized", "to " + placementOf(note) + ", " + describeNote(note));
  }

  void printResources(const KernelDescription &kernel, const KernelFacts *facts) {
    if (!kernel.resources)
      return;
    const Resources &uses = *kernel.resources;
    field("registers", formatRegisters(kernel));
    uint32_t inCallees = facts ? facts->causes.calleeSpills : 0;
    field("spills",
          countOf(uses.vgprSpills, "VGPR") + ", " + countOf(uses.sgprSpills, "SGPR") +
              (inCallees != 0 ? ", and " + countOf(inCallees, "VGPR") + " in its callees" : ""));
    field("scratch", countOf(uses.scratchBytes, "byte") +
                         (uses.dynamicStack ? ", and a stack of unknown depth" : ""));
    if (kernel.occupancy) {
      auto limits = kernel.occupancy->limitedBy();
      field("occupancy", Twine(kernel.occupancy->waves) + " of " +
                             Twine(kernel.occupancy->maxWaves) + " waves, in workgroups of " +
                             Twine(uses.maxWorkgroupSize) +
                             (limits.empty() ? "" : "; limited by " + join(limits, ", ")));
    }
    field("LDS", countOf(uses.ldsBytes, "byte"));
  }

  void printSlice(size_t index, const device::SliceRecord &slice) {
    std::string company = "alone";
    if (slice.kernels.size() > 1)
      company = "with " + countOf(slice.kernels.size() - 1, "other kernel") + ": " + slice.reason;
    field("slice", Twine(index) + ", " + company);
    field("compile", formatTime(slice.duration) + ", cache " + report.cacheResult(slice) +
                         (report.cacheResult(slice) == "miss" ? ": " + slice.whyCompiled : ""));
  }

  const Report &report;
  raw_ostream &out;
};

} // namespace

std::string formatText(const Report &report) {
  std::string result;
  raw_string_ostream out(result);
  Printer(report, out).print();
  return result;
}

} // namespace offlink::wrapper
