#include "test/unit/ProgramBuilder.h"

#include <gtest/gtest.h>
#include <set>

using namespace llvm;

namespace offlink::device {
namespace {

void defineTwoCallers(ProgramBuilder &builder, const std::string &callee) {
  for (const char *kernel : {"first", "second"}) {
    builder.define(Kind::Kernel, kernel, 10);
    builder.use(kernel, callee, Use::Call);
  }
}

TEST(Plan, CopiesASmallFunctionForEachKernel) {
  ProgramBuilder builder;
  builder.define(Kind::Function, "small", 10);
  defineTwoCallers(builder, "small");
  EXPECT_EQ(builder.plan().slices.size(), 2U);
  EXPECT_TRUE(builder.holds(builder.sliceOf("first"), "small"));
  EXPECT_TRUE(builder.holds(builder.sliceOf("second"), "small"));
}

TEST(Plan, SharesAHeavyFunction) {
  ProgramBuilder builder;
  builder.defineHeavy("heavy");
  defineTwoCallers(builder, "heavy");
  EXPECT_EQ(builder.plan().slices.size(), 3U);
  EXPECT_FALSE(builder.holds(builder.sliceOf("first"), "heavy"));
  EXPECT_EQ(builder.sliceOf("first").sharedCallees, std::vector{builder.node("heavy")});
}

TEST(Plan, KeepsAUserOfDynamicLdsWithItsKernel) {
  ProgramBuilder builder;
  builder.defineHeavy("heavy");
  builder.define(Kind::Lds, "dynamic", 0);
  builder.use("heavy", "dynamic", Use::Address);
  defineTwoCallers(builder, "heavy");
  builder.plan();
  EXPECT_TRUE(builder.holds(builder.sliceOf("first"), "heavy"));
}

TEST(Plan, SharesNothingOnAnUnknownProcessor) {
  ProgramBuilder builder("gfx9999");
  builder.defineHeavy("heavy");
  defineTwoCallers(builder, "heavy");
  builder.plan();
  EXPECT_TRUE(builder.holds(builder.sliceOf("second"), "heavy"));
}

TEST(Plan, DefinesEachKernelVariableAndEscapedFunctionOnce) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    ProgramBuilder builder;
    addRandomProgram(builder, seed);
    const Plan &plan = builder.plan();
    std::multiset<NodeId> defined, addressed;
    for (const Slice &slice : plan.slices) {
      defined.insert(slice.defined.begin(), slice.defined.end());
      for (Member member : slice.members)
        for (Edge edge : plan.program().nodes[member.node].edges)
          if (edge.use == Use::Address && plan.program().symbol(edge.target).kind != Kind::Lds)
            addressed.insert(edge.target);
    }
    for (auto [id, node] : enumerate(plan.program().nodes))
      if (node.symbol->kind == Kind::Kernel || addressed.contains(id))
        EXPECT_EQ(defined.count(id), 1U) << "seed " << seed << ": " << node.symbol->name;
  }
}

TEST(Plan, HoldsEachCalleeOrCompilesItEarlier) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    ProgramBuilder builder;
    addRandomProgram(builder, seed);
    const Plan &plan = builder.plan();
    for (auto [index, slice] : enumerate(plan.slices))
      for (Member member : slice.members)
        for (Edge edge : plan.program().nodes[member.node].edges) {
          if (edge.use != Use::Call ||
              builder.holds(slice, plan.program().symbol(edge.target).name))
            continue;
          ASSERT_TRUE(is_contained(slice.sharedCallees, edge.target)) << "seed " << seed;
          EXPECT_LT(plan.definingSlice.at(edge.target), index) << "seed " << seed;
        }
  }
}

TEST(Plan, KeepsItsInvariantsUnderAnyThresholds) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    ProgramBuilder builder;
    addRandomProgram(builder, seed);
    PlanOptions options{Thresholds::vary(seed)};
    EXPECT_TRUE(keepsInvariants(builder.plan(false, options))) << "seed " << seed;
    options.selfContained.insert(builder.node("kernel0"));
    EXPECT_TRUE(keepsInvariants(builder.plan(false, options))) << "seed " << seed;
    EXPECT_TRUE(builder.sliceOf("kernel0").sharedCallees.empty()) << "seed " << seed;
  }
}

TEST(Plan, BreaksAnInvariantWithoutACallee) {
  ProgramBuilder builder;
  builder.define(Kind::Function, "small", 10);
  defineTwoCallers(builder, "small");
  Plan plan = builder.plan();
  erase_if(plan.slices[0].members, [](Member member) { return member.role == Role::Copy; });
  EXPECT_FALSE(keepsInvariants(plan));
}

std::multiset<std::set<std::string>> membersByName(const Plan &plan) {
  std::multiset<std::set<std::string>> slices;
  for (const Slice &slice : plan.slices) {
    std::set<std::string> names;
    for (Member member : slice.members)
      names.insert(plan.program().symbol(member.node).name);
    if (slice.hasKernels && !slice.callsEscaped)
      slices.insert(names);
  }
  return slices;
}

TEST(Plan, GivesKernelsTheSameSlicesInAnyOrderOfInputs) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    ProgramBuilder builder;
    addRandomProgram(builder, seed);
    auto forwards = membersByName(builder.plan());
    EXPECT_EQ(forwards, membersByName(builder.plan(/*reversed=*/true))) << "seed " << seed;
  }
}

} // namespace
} // namespace offlink::device
