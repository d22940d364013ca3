#include "test/unit/ProgramBuilder.h"

#include <gtest/gtest.h>

using namespace llvm;

namespace offlink::device {
namespace {

/// A kernel that reaches its own variable through a shared function.
void addKernelWithLds(ProgramBuilder &builder, const std::string &name, uint64_t bytes) {
  builder.define(Kind::Kernel, name, 10);
  builder.defineHeavy(name + ".callee");
  builder.define(Kind::Lds, name + ".lds", bytes);
  builder.use(name, name + ".callee", Use::Call);
  builder.use(name + ".callee", name + ".lds", Use::Address);
}

TEST(LdsLayout, OverlapsVariablesOfDifferentKernels) {
  ProgramBuilder builder;
  addKernelWithLds(builder, "a", 1024);
  addKernelWithLds(builder, "b", 512);
  const Plan &plan = builder.plan();
  EXPECT_EQ(plan.ldsAddresses.at(builder.node("a.lds")), 0U);
  EXPECT_EQ(plan.ldsAddresses.at(builder.node("b.lds")), 0U);
  EXPECT_EQ(builder.sliceOf("b").reservedLds, 512U);
}

TEST(LdsLayout, GoesByTheProcessorsCapacity) {
  for (auto [arch, fits] : {std::pair("gfx90a", false), {"gfx950", true}}) {
    ProgramBuilder builder(arch);
    addKernelWithLds(builder, "a", 100 << 10);
    const Plan &plan = builder.plan();
    EXPECT_EQ(plan.ldsAddresses.contains(builder.node("a.lds")), fits) << arch;
  }
}

TEST(LdsLayout, AlignsEachKernelsVariablesAndKeepsThemApart) {
  size_t checked = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    ProgramBuilder builder;
    addRandomProgram(builder, seed);
    const Plan &plan = builder.plan();
    for (const Slice &slice : plan.slices) {
      std::vector<NodeId> variables = slice.reservedVariables;
      std::ranges::sort(variables, {}, [&](NodeId id) { return plan.ldsAddresses.at(id); });
      uint64_t end = 0;
      for (NodeId id : variables) {
        uint64_t address = plan.ldsAddresses.at(id);
        EXPECT_GE(address, end) << "seed " << seed;
        EXPECT_EQ(address % plan.program().symbol(id).alignment, 0U) << "seed " << seed;
        end = address + plan.program().symbol(id).weight;
        ++checked;
      }
      EXPECT_LE(end, slice.reservedLds) << "seed " << seed;
    }
  }
  EXPECT_GT(checked, seeds);
}

/// The variables of `slice` and of all the shared functions that it reaches.
void collectLds(const Plan &plan, const Slice &slice, DenseSet<NodeId> &found) {
  for (Member member : slice.members)
    if (plan.program().symbol(member.node).kind == Kind::Lds)
      found.insert(member.node);
  for (NodeId callee : slice.sharedCallees)
    if (found.insert(callee).second)
      collectLds(plan, plan.slices[plan.definingSlice.at(callee)], found);
}

TEST(LdsLayout, ReservesAllThatAKernelReachesInSharedFunctions) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    ProgramBuilder builder;
    addRandomProgram(builder, seed);
    const Plan &plan = builder.plan();
    for (const Slice &slice : plan.slices) {
      DenseSet<NodeId> reached;
      if (slice.hasKernels)
        for (NodeId callee : slice.sharedCallees)
          collectLds(plan, plan.slices[plan.definingSlice.at(callee)], reached);
      for (NodeId id : reached)
        if (plan.program().symbol(id).kind == Kind::Lds)
          EXPECT_TRUE(is_contained(slice.reservedVariables, id)) << "seed " << seed;
    }
  }
}

} // namespace
} // namespace offlink::device
