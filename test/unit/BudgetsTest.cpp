#include "device/link/Budgets.h"
#include "test/unit/ProgramBuilder.h"

#include <gtest/gtest.h>

using namespace llvm;

namespace offlink::device {
namespace {

/// Plans a kernel, which comes first, and shared functions, and pretends to compile them.
Budget budgetOfKernel(const std::vector<FunctionUsage> &functions) {
  ProgramBuilder builder;
  builder.define(Kind::Kernel, functions[0].name, 10);
  for (const FunctionUsage &function : drop_begin(functions))
    builder.defineHeavy(function.name);
  for (const FunctionUsage &function : functions) {
    builder[function.name].callsUnknown = function.callsIndirectly;
    for (const std::string &callee : function.callees)
      builder.use(function.name, callee, Use::Call);
    if (function.addressTaken)
      builder.use(functions[0].name, function.name, Use::Address);
  }
  const Plan &plan = builder.plan();
  CompiledImage image{.plan = &plan, .slices = std::vector<CompiledSlice>(plan.slices.size())};
  for (const FunctionUsage &function : functions)
    if (auto slice = plan.definingSlice.find(builder.node(function.name));
        slice != plan.definingSlice.end())
      image.slices[slice->second].result.functions.emplace_back(function).isKernel =
          &function == functions.data();
  return cantFail(computeBudgets(image, {})).lookup(functions[0].name);
}

TEST(Budgets, TakeTheMostRegistersAndTheDeepestStack) {
  Budget budget = budgetOfKernel({{"kernel", {4, 0, 30}, {}, 16, false, false, false, {"a", "b"}},
                                  {"a", {50, 0, 10}, {}, 100},
                                  {"b", {8, 2, 10}, {.vgprs = 60}, 40}});
  EXPECT_EQ(budget.registers, (RegisterCounts{60, 2, 30}));
  EXPECT_EQ(budget.stackBytes, 116U);
  EXPECT_FALSE(budget.dynamicStack);
}

TEST(Budgets, MakeTheStackDynamicUnderRecursion) {
  EXPECT_TRUE(budgetOfKernel({{.name = "kernel", .callees = {"a"}},
                              {.name = "a", .callees = {"b"}},
                              {.name = "b", .callees = {"a"}}})
                  .dynamicStack);
}

TEST(Budgets, CountEscapedFunctionsOnlyForAnIndirectCall) {
  for (bool indirect : {false, true}) {
    Budget budget = budgetOfKernel({{.name = "kernel", .callsIndirectly = indirect},
                                    {.name = "a", .allocated = {90}, .addressTaken = true}});
    EXPECT_EQ(budget.registers.vgprs, indirect ? 90U : 0U);
  }
}

TEST(Budgets, AgreeWithAWalkOfEveryPath) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    std::vector<FunctionUsage> functions(10);
    std::vector<std::pair<uint32_t, uint64_t>> expected(functions.size());
    for (size_t caller = functions.size(); caller-- > 0;) {
      FunctionUsage &function = functions[caller];
      function.name = "f" + std::to_string(caller);
      function.allocated.vgprs = random() % 256;
      function.frameBytes = random() % 1000;
      auto &[vgprs, stack] = expected[caller];
      for (size_t callee = caller + 1; callee < functions.size(); ++callee)
        if (random() % 3 == 0) {
          function.callees.push_back(functions[callee].name);
          vgprs = std::max(vgprs, expected[callee].first);
          stack = std::max(stack, expected[callee].second);
        }
      vgprs = std::max(vgprs, function.allocated.vgprs);
      stack += function.frameBytes;
    }
    Budget budget = budgetOfKernel(functions);
    EXPECT_EQ(std::pair(budget.registers.vgprs, budget.stackBytes), expected[0]) << "seed " << seed;
  }
}

} // namespace
} // namespace offlink::device
