// The host linker has said which members it takes, but not why. Following the undefined symbols
// from the objects of the command line finds a shortest reason for each.
#include "common/abi/KernelName.h"
#include "common/format/Symbols.h"
#include "wrapper/report/Report.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;
using offlink::host::HostObject;

namespace offlink::wrapper {
namespace {

DenseMap<const HostObject *, MemberReport> traceReferences(const LinkRecord &link) {
  DenseSet<const HostObject *> left(link.selection.left.begin(), link.selection.left.end());
  DenseMap<const HostObject *, std::vector<std::string>> references;
  StringMap<const HostObject *> definers;
  std::vector<const HostObject *> reached;
  for (const HostObject &object : link.inputs.objects) {
    if (left.contains(&object))
      continue;
    if (!object.lazy)
      reached.push_back(&object);
    for (Symbol &symbol : readSymbols(object.bytes)) {
      if (!symbol.defined && !symbol.weak)
        references[&object].push_back(std::move(symbol.name));
      else if (symbol.defined && (!object.lazy || !definers.contains(symbol.name)))
        definers[symbol.name] = &object;
    }
  }

  DenseMap<const HostObject *, MemberReport> reasons;
  auto refer = [&](const std::string &symbol, const std::string &user) {
    const HostObject *definer = definers.lookup(symbol);
    if (definer && definer->lazy && !reasons.contains(definer)) {
      reasons[definer] = explainMember(definer->origin, symbol, user);
      reached.push_back(definer);
    }
  };
  for (size_t next = 0; next != reached.size(); ++next)
    for (const std::string &symbol : references[reached[next]])
      refer(symbol, reached[next]->origin);
  return reasons;
}

/// Leaves out the OpenMP runtime's dozens of members for other processors.
bool isWorthListing(const HostObject &left, const LinkRecord &link) {
  if (!left.offload.table.entries.empty())
    return true;
  bool isOffered = false;
  for (auto [request, image] : zip(link.requests, link.results)) {
    auto isLeft = [&](const device::Input &input) { return input.origin == left.origin; };
    for (const device::TakenInput &taken : image.takenInputs)
      if (isLeft(request.inputs[taken.input]))
        return false;
    isOffered |= any_of(request.inputs, isLeft);
  }
  return isOffered;
}

} // namespace

MemberReport explainMember(std::string member, std::string symbol, std::string neededBy) {
  std::string reason = neededBy + " needs " + KernelName(symbol).readable();
  return {std::move(member), true, std::move(symbol), std::move(neededBy), std::move(reason)};
}

std::vector<MemberReport> explainHostMembers(const LinkRecord &link) {
  DenseMap<const HostObject *, MemberReport> reasons;
  if (any_of(link.selection.taken, [](const HostObject *object) { return object->lazy; }))
    reasons = traceReferences(link);

  std::vector<MemberReport> members;
  for (const HostObject *object : link.selection.taken) {
    if (reasons.contains(object))
      members.push_back(reasons[object]);
    else if (object->lazy)
      members.push_back(
          {object->origin, true, "", "", "-u, a script or a shared library needs it"});
    else if (StringRef(object->origin).ends_with(")"))
      members.push_back({object->origin, true, "", "", "--whole-archive"});
  }
  for (const HostObject *object : link.selection.left)
    if (isWorthListing(*object, link))
      members.push_back({object->origin, false, "", "", "the host link does not need it"});
  return members;
}

} // namespace offlink::wrapper
