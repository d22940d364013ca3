// The rules that every plan must keep.

#include "common/abi/KernelName.h"
#include "device/plan/LdsLayout.h"
#include "device/plan/Plan.h"

using namespace llvm;

namespace offlink::device {
namespace {

class Checker {
public:
  explicit Checker(const Plan &plan) : plan(plan), program(plan.program()), sharing(plan.sharing) {
    for (const Slice &slice : plan.slices)
      if (slice.hasKernels && slice.callsEscaped)
        escapedCallers.push_back(&slice);
  }

  void checkDefinitions() {
    std::vector<unsigned> definitions(program.nodes.size());
    for (const Slice &slice : plan.slices)
      for (NodeId id : slice.defined)
        require(++definitions[id] == 1 && !plan.linkName(id).empty(), id,
                "is defined once, under a name");
    for (auto [id, node] : enumerate(program.nodes))
      if (node.live && (node.root || sharing[id].escaped))
        require(definitions[id] == 1, id, "is defined, since the host or a pointer may need it");
  }

  void checkSlice(size_t index) {
    const Slice &slice = plan.slices[index];
    roles.clear();
    for (Member member : slice.members)
      roles[member.node] = member.role;
    for (NodeId callee : slice.sharedCallees) {
      require(plan.definingSlice.contains(callee) && plan.definingSlice.lookup(callee) < index,
              callee, "is compiled before its callers");
      require(!sharing[callee].kernelBound && !slice.selfContained, callee,
              "is shared only where it may be");
    }
    for (Member member : slice.members) {
      checkMember(slice, member);
      for (Edge edge : program.nodes[member.node].edges)
        checkEdge(slice, edge);
    }
    checkFixedLds(slice);
  }

  bool allHold = true;

private:
  void require(bool holds, NodeId id, StringRef rule) {
    allHold &= holds;
    if (!holds)
      errs() << "broken invariant: " << demangled(program.symbol(id).name) << " " << rule << "\n";
  }

  void checkMember(const Slice &slice, Member member) {
    NodeId id = member.node;
    const Symbol &symbol = program.symbol(id);
    if (symbol.kind == Kind::Variable && member.role != Role::Define)
      require(symbol.constant && !program.nodes[id].isEnvironment, id,
              "is copied or shown only as a constant");
    if (symbol.kind == Kind::Lds && !slice.hasKernels && plan.ldsAddresses.contains(id))
      require(is_contained(slice.fixedLds, id), id, "has its fixed address in every slice");
    if (!sharing[id].escaped)
      return;
    require(member.role != Role::Copy, id, "has one address");
    if (member.role == Role::Define && !sharing[id].kernelBound)
      require(!slice.hasKernels, id, "does not depend on the LDS layout of one slice");
    if (member.role == Role::Define && sharing[id].kernelBound)
      require(all_of(escapedCallers, [&](const Slice *caller) { return caller == &slice; }), id,
              "stands with all the kernels that may call it");
  }

  void checkEdge(const Slice &slice, Edge edge) {
    NodeId id = edge.target;
    if (!program.nodes[id].live || roles.contains(id) ||
        (slice.isShared && program.isThreadQuery(id)))
      return;
    require(program.symbol(id).kind != Kind::Lds && plan.definingSlice.contains(id), id,
            "is in each slice that uses it, or else defined by another");
    if (program.symbol(id).kind != Kind::Function)
      return;
    bool isCalledByName = edge.use == Use::Call || !sharing[id].escaped;
    if (isCalledByName)
      require(is_contained(slice.sharedCallees, id), id,
              "is copied or shared wherever it is called");
    else if (edge.use != Use::Address)
      require(slice.callsEscaped, id, "is called through a pointer only where that is planned");
  }

  void checkFixedLds(const Slice &slice) {
    std::vector<NodeId> variables = slice.reservedVariables;
    std::ranges::sort(variables, {}, [&](NodeId id) { return plan.ldsAddresses.lookup(id); });
    uint64_t end = 0;
    for (NodeId id : variables) {
      uint64_t address = plan.ldsAddresses.lookup(id);
      require(address >= end && address % fixedAlignmentOf(program.symbol(id)) == 0, id,
              "is aligned, and overlaps no LDS of the same kernel");
      end = address + program.symbol(id).weight;
      require(end <= slice.reservedLds, id, "lies within the block that its kernel reserves");
    }
  }

  const Plan &plan;
  const Program &program;
  const Sharing &sharing;
  std::vector<const Slice *> escapedCallers;
  /// Of the slice that is being checked.
  DenseMap<NodeId, Role> roles;
};

} // namespace

bool keepsInvariants(const Plan &plan) {
  if (plan.wholeImage)
    return true;
  Checker checker(plan);
  checker.checkDefinitions();
  for (size_t index = 0; index < plan.slices.size(); ++index)
    checker.checkSlice(index);
  return checker.allHold;
}

} // namespace offlink::device
