#include "device/explain/Records.h"

#include "common/abi/KernelName.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace llvm;

namespace offlink::device {
namespace {

SliceRecord recordOf(const Plan &plan, const Slice &slice, const SliceTiming &timing) {
  SliceRecord record{timing, nameSlice(plan, slice)};
  for (NodeId id : slice.defined) {
    const Symbol &symbol = plan.program().symbol(id);
    if (symbol.isCode())
      (symbol.kind == Kind::Kernel ? record.kernels : record.sharedFunctions)
          .emplace_back(plan.linkName(id));
  }
  if (record.kernels.size() > 1)
    record.reason = slice.reason;
  return record;
}

std::vector<KernelFacts> collectKernelFacts(const CompiledImage &image) {
  const Plan &plan = *image.plan;
  const Program &program = plan.program();
  std::vector<KernelFacts> all;
  for (auto [index, slice, compiled] : enumerate(plan.slices, image.slices)) {
    auto kernels = make_filter_range(
        slice.defined, [&](NodeId id) { return program.symbol(id).kind == Kind::Kernel; });
    for (auto [id, found] : zip(kernels, compiled.result.kernels)) {
      KernelFacts &facts = all.emplace_back(found);
      facts.origin = program.originOf(id);
      facts.slice = index;
      if (facts.sourceFile.empty())
        facts.sourceFile = program.summaryOf(id).sourceName;
      // A region's name gives its line, but the file may be a header of this one.
      if (KernelName name(facts.name); !facts.line && name.isInFile(facts.sourceFile))
        facts.line = name.line;
      for (NodeId variable : slice.reservedVariables)
        facts.lds.push_back({program.symbol(variable).name, plan.ldsAddresses.lookup(variable),
                             program.symbol(variable).weight});
      sort(facts.lds, [](const auto &a, const auto &b) { return a.offset < b.offset; });
    }
  }
  return all;
}

std::vector<std::string> listSupplied(const Program &program) {
  auto isSupport = [&](const Node &node) { return program.request->inputs[node.input].isSupport; };
  std::set<std::string> names;
  for (const Node &node : program.nodes) {
    if (isSupport(node) || node.inRuntime)
      continue;
    if (program.inputs[node.input].summary.native && isSupport(program.nodes[node.resolution]))
      names.insert(node.symbol->name);
    for (Edge edge : node.edges)
      if (node.live && isSupport(program.nodes[edge.target]) && program.nodes[edge.target].live)
        names.insert(program.symbol(edge.target).name);
  }
  return {names.begin(), names.end()};
}

/// The back end's remarks on a kernel's resources hold its guesses at callees in other slices.
std::string correctRemark(StringRef remark, const Resources &final) {
  const std::pair<StringRef, std::string> figures[] = {
      {"SGPRs", utostr(final.sgprs)},
      {"TotalSGPRs", utostr(final.sgprs)},
      {"VGPRs", utostr(final.vgprs) + (final.agprs ? " with the AGPRs" : "")},
      {"AGPRs", utostr(final.agprs)},
      {"ScratchSize [bytes/lane]", utostr(final.scratchBytes)},
      {"Dynamic Stack", final.dynamicStack ? "True" : "False"},
      {"Occupancy [waves/SIMD]", "see offlink inspect"}};
  StringRef start = remark.rsplit(": ").first;
  for (const auto &[label, figure] : figures)
    if (start.ends_with(("    " + label).str()))
      return (start + ": " + figure).str();
  return remark.str();
}

} // namespace

Image recordImage(const CompiledImage &compiled) {
  const Plan &plan = *compiled.plan;
  Image image{.takenInputs = plan.program().takenInputs,
              .supplied = listSupplied(plan.program()),
              .kernels = collectKernelFacts(compiled)};
  DenseMap<NodeId, uint32_t> definedBy;
  for (auto [index, slice, outcome] : enumerate(plan.slices, compiled.slices)) {
    for (NodeId id : slice.defined)
      definedBy[id] = index;
    std::set<uint32_t> called;
    for (NodeId id : slice.sharedCallees)
      called.insert(definedBy.lookup(id));
    image.slices.push_back(recordOf(plan, slice, outcome.timing));
    image.slices.back().calledSlices.assign(called.begin(), called.end());
    image.optimizationRecords += outcome.result.optimizationRecords;
  }
  return image;
}

void printSlices(const Plan &plan, const Image &image, const Services &services) {
  for (const Replan &replan : image.replans)
    services.print(plan.request().target.name() + " replanned: " + replan.describe());
  for (auto [index, slice, record] : enumerate(plan.slices, image.slices))
    services.print(plan.request().target.name() + " slice " + utostr(index) +
                   (record.cached        ? " cached: "
                    : record.distributed ? " distributed: "
                                         : " compiled: ") +
                   nameSlice(plan, slice) +
                   (record.reason.empty() ? "" : ", because " + record.reason));
}

void printDiagnostics(const CompiledImage &compiled, const FinalResources &resources,
                      const Services &services) {
  StringMap<const CompiledSlice *> firstSaidBy;
  for (const CompiledSlice &slice : compiled.slices)
    for (const Diagnostic &diagnostic : slice.result.diagnostics) {
      std::string text = diagnostic.text;
      if (auto final = resources.find(diagnostic.function); final != resources.end())
        text = correctRemark(text, final->second);
      if (!diagnostic.function.empty())
        text += " (in " + demangled(diagnostic.function) + ")";
      auto [first, isNew] = firstSaidBy.try_emplace(text, &slice);
      bool isWarning = diagnostic.severity == Diagnostic::Severity::Warning;
      if (first->second != &slice)
        continue;
      if (services.takeDiagnostic)
        services.takeDiagnostic(diagnostic.text, diagnostic.function, isWarning);
      else if (!isWarning)
        services.print("remark: " + text);
      else if (isNew)
        services.warn(text);
    }
}

void printFindings(const Plan &plan, ArrayRef<Finding> findings, const Tools &tools) {
  for (const Finding &finding : findings) {
    if (finding.severity == Finding::Severity::RuntimeLimit)
      tools.services.warn(explainFinding(plan, finding));
    else if (tools.options.verbose)
      tools.services.print("unproven: " + explainFinding(plan, finding));
  }
}

std::string Replan::describe() const {
  std::string change = "the whole image went through plain LTO";
  if (!kernels.empty())
    change = "kernel " + demangled(kernels.front()) +
             (kernels.size() > 1 ? " and " + utostr(kernels.size() - 1) + " more" : "") +
             " became self-contained";
  return change + ", because of: " + cause;
}

} // namespace offlink::device
