#include "device/explain/Failures.h"

#include "common/Errors.h"
#include "common/abi/KernelName.h"
#include "device/index/SourceLines.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// For each node that `kernel` can reach, the node before it on a shortest path.
MapVector<NodeId, NodeId> findPaths(const Plan &plan, NodeId kernel) {
  const Program &program = plan.program();
  const Sharing &sharing = plan.sharing;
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
  if (sharing[kernel].callsEscaped) {
    size_t direct = before.size();
    for (NodeId escaped : sharing.escapedFunctions)
      before.insert({escaped, kernel});
    explore(direct);
  }
  return before;
}

std::string describePath(const Plan &plan, const MapVector<NodeId, NodeId> &before, NodeId last) {
  std::string path = demangled(plan.program().symbol(last).name);
  for (NodeId caller = before.lookup(last); caller != last;
       last = std::exchange(caller, before.lookup(caller))) {
    bool direct = is_contained(plan.sharing.callees[caller], last);
    path.insert(0, demangled(plan.program().symbol(caller).name) +
                       (direct ? " -> " : " -> (through a pointer) "));
  }
  return path;
}

std::string explainLdsOverflow(const Plan &plan, NodeId kernel, StringRef problem) {
  constexpr size_t mostListed = 20;
  const Program &program = plan.program();
  MapVector<NodeId, NodeId> before = findPaths(plan, kernel);
  std::vector<NodeId> variables;
  copy_if(make_first_range(before), std::back_inserter(variables), [&](NodeId id) {
    return program.symbol(id).kind == Kind::Lds && program.symbol(id).weight;
  });
  sort(variables, [&](NodeId a, NodeId b) {
    return std::pair(program.symbol(b).weight, a) < std::pair(program.symbol(a).weight, b);
  });

  std::string text = "kernel " + demangled(program.symbol(kernel).name) + " in " +
                     describeDefinition(program, kernel) + " " + problem.str() + " on " +
                     plan.request().target.name();
  for (NodeId id : ArrayRef(variables).take_front(mostListed))
    text += "\n>>> " + utostr(program.symbol(id).weight) +
            " bytes: " + demangled(program.symbol(id).name) + " in " +
            describeDefinition(program, id) + ", used by " +
            describePath(plan, before, before.lookup(id));
  return text + andMore(variables.size(), mostListed, "variables");
}

/// LLVM's own words for this are a dump of its selection DAG.
std::optional<std::string> explainVariableArrays(const Plan &plan, const SliceFailure &failure) {
  if (none_of(std::array{"dynamic alloca", "dynamic_stackalloc", "stacksave", "stackrestore"},
              [&](StringRef words) { return StringRef(failure.cause).contains(words); }))
    return std::nullopt;
  std::string places;
  for (Member member : plan.slices[failure.slice].members)
    if (const Symbol &symbol = plan.program().symbol(member.node); symbol.hasVariableArray)
      places += "\n>>> in " + KernelName(symbol.name).readable() + ", in " +
                describeDefinition(plan.program(), member.node);
  if (places.empty())
    return std::nullopt;
  return "this LLVM cannot compile a variable-length array or alloca for the device" + places +
         "\n>>> give the array a constant size, or take it from malloc";
}

std::string withHint(const std::string &cause) {
  if (!StringRef(cause).contains("libcall"))
    return cause;
  return cause + "\n>>> the usual cause is arithmetic in long double or __float128, which the "
                 "device lacks; "
                 "<random>'s real distributions use it";
}

} // namespace

std::vector<Fault> explainFailures(const CompiledImage &image) {
  const Plan &plan = *image.plan;
  std::vector<Fault> faults;
  DenseSet<NodeId> overflowed;
  for (const SliceFailure &failure : image.failures) {
    const Slice &slice = plan.slices[failure.slice];
    auto kernel =
        find_if(slice.defined, [&](NodeId id) { return plan.linkName(id) == failure.function; });
    if (failure.kind != SliceFailure::Kind::LdsOverflow || kernel == slice.defined.end())
      faults.push_back({failure.kind == SliceFailure::Kind::Environment ? Fault::Kind::Environment
                                                                        : Fault::Kind::Other,
                        "cannot compile " + nameSlice(plan, slice) + " for " +
                            plan.request().target.name() + ": " +
                            explainVariableArrays(plan, failure).value_or(withHint(failure.cause)),
                        slice.defined, failure.reproducer});
    else if (overflowed.insert(*kernel).second)
      faults.push_back(
          {Fault::Kind::Other, explainLdsOverflow(plan, *kernel, failure.cause), {*kernel}});
  }
  return faults;
}

std::vector<Fault> explainLinkError(Error error) {
  std::vector<Fault> faults;
  handleAllErrors(
      std::move(error),
      [&](const LinkError &traced) {
        faults.push_back({Fault::Kind::Other, traced.text, traced.symbols});
      },
      [&](const CrashError &crash) {
        faults.push_back(
            {crash.isOwnFault ? Fault::Kind::Other : Fault::Kind::Environment, crash.cause});
      },
      [&](const ErrorInfoBase &other) {
        // An error with a code is the file system's.
        bool isTheMachines = other.convertToErrorCode() != inconvertibleErrorCode();
        faults.push_back(
            {isTheMachines ? Fault::Kind::Environment : Fault::Kind::Other, other.message()});
      });
  return faults;
}

std::string explainFinding(const Plan &plan, const Finding &finding) {
  const Program &program = plan.program();
  std::string subject = "the image";
  if (!finding.kernel.empty())
    subject = "kernel " + demangled(finding.kernel);
  if (auto kernel = program.byName.find(finding.kernel); kernel != program.byName.end())
    subject += " in " + program.originOf(kernel->second);
  return subject + " for " + plan.request().target.name() + ": " + finding.text + " [" +
         finding.rule + "]";
}

std::vector<Fault> explainUnsound(const Plan &plan, ArrayRef<Finding> findings) {
  std::vector<Fault> faults;
  for (const Finding &finding : findings) {
    if (finding.severity != Finding::Severity::Unsound)
      continue;
    std::vector<NodeId> kernel;
    if (auto named = plan.program().byName.find(finding.kernel);
        named != plan.program().byName.end())
      kernel.push_back(named->second);
    // The back end saw all of such a kernel's frames and variables. An access beyond them is the
    // program's own, as in an unrolled loop that a run-time bound ends early.
    if (is_contained({stackRule, ldsRule}, finding.rule) &&
        all_of(kernel, [&](NodeId id) { return plan.isSelfContained(id); }))
      continue;
    faults.push_back(
        {finding.rule == workGroupFitRule ? Fault::Kind::RegistersDoNotFit : Fault::Kind::Other,
         explainFinding(plan, finding), kernel});
  }
  return faults;
}

Error report(ArrayRef<Fault> faults) {
  Error errors = Error::success();
  for (const Fault &fault : faults)
    addFailure(errors, fault.message +
                           (fault.reproducer ? "\n>>> " + saveReproducer(*fault.reproducer) : ""));
  return errors;
}

} // namespace offlink::device
