#include "device/explain/Explain.h"

#include "common/Errors.h"
#include "common/abi/KernelName.h"
#include "device/index/SourceLines.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace offlink::device {
namespace {

constexpr size_t mostReferencesListed = 3;
constexpr size_t mostVariablesListed = 20;

std::string andMore(size_t total, size_t listed, StringRef what) {
  return total > listed ? ("\n>>> and " + Twine(total - listed) + " more " + what).str() : "";
}

/// For each node that `kernel` can reach, the node before it on a shortest path.
MapVector<NodeId, NodeId> findPaths(const ImageBuild &build, NodeId kernel) {
  const Program &program = build.program;
  const Sharing &sharing = build.plan.sharing;
  MapVector<NodeId, NodeId> before;
  before[kernel] = kernel;
  auto explore = [&](size_t next) {
    for (; next < before.size(); ++next) {
      NodeId user = (before.begin() + next)->first;
      for (NodeId callee : sharing.callees[user])
        before.insert({callee, user});
      for (Edge edge : program.nodes[user].edges)
        if (program.symbol(edge.target).kind == Kind::Lds)
          before.insert({edge.target, user});
    }
  };
  explore(0);
  if (sharing[kernel].open) {
    size_t direct = before.size();
    for (NodeId escaped : sharing.escapedFunctions)
      before.insert({escaped, kernel});
    explore(direct);
  }
  return before;
}

std::string describePath(const ImageBuild &build, const MapVector<NodeId, NodeId> &before,
                         NodeId last) {
  std::string path = demangled(build.program.symbol(last).name);
  for (NodeId caller = before.lookup(last); caller != last;
       last = std::exchange(caller, before.lookup(caller))) {
    bool direct = is_contained(build.plan.sharing.callees[caller], last);
    path.insert(0, demangled(build.program.symbol(caller).name) +
                       (direct ? " -> " : " -> (through a pointer) "));
  }
  return path;
}

std::string explainLdsOverflow(const ImageBuild &build, NodeId kernel, StringRef problem) {
  const Program &program = build.program;
  MapVector<NodeId, NodeId> before = findPaths(build, kernel);
  std::vector<NodeId> variables;
  copy_if(make_first_range(before), std::back_inserter(variables), [&](NodeId id) {
    return program.symbol(id).kind == Kind::Lds && program.symbol(id).weight;
  });
  sort(variables, [&](NodeId a, NodeId b) {
    return std::pair(program.symbol(b).weight, a) < std::pair(program.symbol(a).weight, b);
  });

  std::string text = "kernel " + demangled(program.symbol(kernel).name) + " in " +
                     describeDefinition(program, kernel) + " " + problem.str() + " on " +
                     build.request->target.name();
  for (NodeId id : ArrayRef(variables).take_front(mostVariablesListed))
    text += "\n>>> " + utostr(program.symbol(id).weight) +
            " bytes: " + demangled(program.symbol(id).name) + " in " +
            describeDefinition(program, id) + ", used by " +
            describePath(build, before, before.lookup(id));
  return text + andMore(variables.size(), mostVariablesListed, "variables");
}

} // namespace

std::string nameSlice(const ImageBuild &build, const Slice &slice) {
  const Program &program = build.program;
  if (slice.defined.empty())
    return slice.startup ? "the constructors and destructors" : "an empty image";
  NodeId first = *llvm::min_element(slice.defined, [&](NodeId a, NodeId b) {
    auto rank = [](const Symbol &symbol) {
      return (symbol.kind != Kind::Kernel) + !symbol.isCode();
    };
    return rank(program.symbol(a)) < rank(program.symbol(b));
  });
  Kind kind = program.symbol(first).kind;
  size_t others =
      count_if(slice.defined, [&](NodeId id) { return program.symbol(id).kind == kind; }) - 1;
  std::string noun = kind == Kind::Kernel     ? "kernel "
                     : kind == Kind::Function ? "function "
                                              : "variable ";
  return noun + demangled(program.symbol(first).name) + " in " + program.originOf(first) +
         (others ? " and " + utostr(others) + " more" : "");
}

SliceRecord recordOf(const ImageBuild &build, const Slice &slice) {
  SliceRecord record;
  for (NodeId id : slice.defined) {
    const Symbol &symbol = build.program.symbol(id);
    if (symbol.isCode())
      (symbol.kind == Kind::Kernel ? record.kernels : record.sharedFunctions)
          .emplace_back(build.plan.linkName(build.program, id));
  }
  if (record.kernels.size() > 1)
    record.reason = slice.reason;
  return record;
}

std::vector<KernelFacts> collectKernelFacts(const ImageBuild &build) {
  const Program &program = build.program;
  std::vector<KernelFacts> all;
  for (auto [index, slice, compiled] : enumerate(build.plan.slices, build.slices)) {
    auto kernels = make_filter_range(
        slice.defined, [&](NodeId id) { return program.symbol(id).kind == Kind::Kernel; });
    for (auto [id, found] : zip(kernels, compiled.result.kernels)) {
      KernelFacts &facts = all.emplace_back(found);
      facts.origin = program.originOf(id);
      facts.slice = index;
      if (facts.sourceFile.empty())
        facts.sourceFile = program.summaryOf(id).sourceName;
      if (!facts.line && facts.mode != OpenMPMode::NotOpenMP)
        StringRef(facts.name).rsplit("_l").second.consumeInteger(10, facts.line);
      for (NodeId variable : slice.reservedVariables)
        facts.lds.push_back({program.symbol(variable).name,
                             build.plan.ldsAddresses.lookup(variable),
                             program.symbol(variable).weight});
      sort(facts.lds, [](const auto &a, const auto &b) { return a.offset < b.offset; });
    }
  }
  return all;
}

std::string sliceTempsPrefix(StringRef prefix, const ImageBuild &build, size_t slice) {
  const TargetId &target = build.request->target;
  return (prefix + "." + target.triple.str() + "." + target.name()).str() +
         (build.plan.wholeImage ? "" : "." + utostr(slice));
}

Error explainCompileErrors(const ImageBuild &build, const Slice &slice,
                           ArrayRef<Diagnostic> diagnostics) {
  Error errors = Error::success();
  StringSet<> overflowed;
  for (const Diagnostic &diagnostic : diagnostics) {
    if (!diagnostic.isError())
      continue;
    auto kernel = find_if(slice.defined, [&](NodeId id) {
      return build.plan.linkName(build.program, id) == diagnostic.function;
    });
    if (diagnostic.severity != Diagnostic::Severity::LdsOverflow || kernel == slice.defined.end())
      addFailure(errors, "cannot compile " + nameSlice(build, slice) + " for " +
                             build.request->target.name() + ": " + diagnostic.text);
    else if (overflowed.insert(diagnostic.function).second)
      addFailure(errors, explainLdsOverflow(build, *kernel, diagnostic.text));
  }
  return errors;
}

std::string explainUndefined(const ImageBuild &build, StringRef symbol) {
  const Program &program = build.program;
  std::string text =
      "undefined device symbol for " + build.request->target.name() + ": " + demangled(symbol);
  size_t references = 0;
  for (auto [id, node] : enumerate(program.nodes)) {
    bool fromNative = program.summaryOf(id).native && node.symbol->name == symbol;
    bool fromBitcode = node.live && any_of(node.edges, [&](Edge edge) {
                         return program.symbol(edge.target).name == symbol;
                       });
    if ((!fromNative && !fromBitcode) || ++references > mostReferencesListed)
      continue;
    text += "\n>>> referenced by " + (fromNative ? "" : demangled(node.symbol->name) + " in ") +
            describeReference(program, id, symbol);
  }
  text += andMore(references, mostReferencesListed, "references");
  if (build.request->explainUndefined)
    if (std::string cause = build.request->explainUndefined(symbol); !cause.empty())
      text += "\n>>> " + cause;
  return text;
}

void printDiagnostics(const ImageBuild &build, const Services &services) {
  StringMap<const CompiledSlice *> firstSaidBy;
  for (const CompiledSlice &slice : build.slices)
    for (const Diagnostic &diagnostic : slice.result.diagnostics) {
      std::string text = diagnostic.text;
      if (!diagnostic.function.empty())
        text += " (in " + demangled(diagnostic.function) + ")";
      auto [first, isNew] = firstSaidBy.try_emplace(text, &slice);
      if (diagnostic.severity != Diagnostic::Severity::Warning && first->second == &slice)
        services.print("remark: " + text);
      else if (isNew)
        services.warn(text);
    }
}

void printSlices(const ImageBuild &build, const Services &services) {
  for (auto [index, slice, compiled] : enumerate(build.plan.slices, build.slices))
    services.print(build.request->target.name() + " slice " + utostr(index) +
                   (compiled.record.cached        ? " cached: "
                    : compiled.record.distributed ? " distributed: "
                                                  : " compiled: ") +
                   nameSlice(build, slice) +
                   (compiled.record.reason.empty() ? "" : ", because " + compiled.record.reason));
}

} // namespace offlink::device
