#include "device/schedule/Keys.h"
#include "device/cut/Recipes.h"
#include "device/support/Serial.h"
#include "test/unit/ProgramBuilder.h"

#include <gtest/gtest.h>
#include <set>

using namespace llvm;

namespace offlink::device {
namespace {

struct AnyMember {
  template <class T> operator T() const;
};

template <class Record, class... Members> constexpr size_t countMembers() {
  if constexpr (requires { Record{Members()..., AnyMember()}; })
    return countMembers<Record, Members..., AnyMember>();
  return sizeof...(Members);
}

template <class Record> bool listsEveryMember() {
  Record record{};
  std::set<const void *> listed;
  auto visit = [&](const auto &...members) { (listed.insert(&members), ...); };
  Record::fields(record, visit);
  return listed.size() == countMembers<Record>();
}

/// A member that `fields` forgets would be missing from the key, and give stale hits.
TEST(Keys, CoverEveryMemberOfAJobAndOfAPiecesRecipe) {
  EXPECT_TRUE(listsEveryMember<CompileOptions>());
  EXPECT_TRUE(listsEveryMember<Settings>());
  EXPECT_TRUE(listsEveryMember<Directives>());
  EXPECT_TRUE(listsEveryMember<FixedLds>());
  EXPECT_TRUE(listsEveryMember<StructorCall>());
  EXPECT_TRUE(listsEveryMember<Interface>());
  EXPECT_TRUE(listsEveryMember<AttributeFact>());
  EXPECT_TRUE(listsEveryMember<PieceRecipe>());
  EXPECT_TRUE(listsEveryMember<PieceSymbol>());
  EXPECT_TRUE(listsEveryMember<VariableFacts>());
  EXPECT_TRUE(listsEveryMember<KnownValues>());
  EXPECT_TRUE(listsEveryMember<Symbol>());
  EXPECT_TRUE(listsEveryMember<Summary>());
}

TEST(Keys, ChangeWithEachPartOfAJob) {
  std::set<Digest> keys = {keyOfJob("s", {}, {}, {"a", "b"}),
                           keyOfJob("t", {}, {}, {"a", "b"}),
                           keyOfJob("s", {.reservedLds = 4}, {}, {"a", "b"}),
                           keyOfJob("s", {}, {{.name = "callee"}}, {"a", "b"}),
                           keyOfJob("s", {}, {}, {"b", "a"}),
                           keyOfJob("s", {}, {}, {"ab"})};
  EXPECT_EQ(keys.size(), 6U);
}

TEST(Keys, DifferWheneverTheDirectivesDo) {
  std::set<std::array<std::vector<std::string>, 3>> distinct;
  std::set<Digest> keys;
  for (unsigned seed = 0; seed < 10 * seeds; ++seed) {
    std::mt19937 random(seed);
    auto names = [&] {
      std::vector<std::string> list(random() % 3);
      for (std::string &name : list)
        name.assign(random() % 3, static_cast<char>(random() % 3));
      return list;
    };
    Directives directives{.defined = names(), .kernels = names(), .escaped = names()};
    distinct.insert({directives.defined, directives.kernels, directives.escaped});
    keys.insert(keyOfJob("", directives, {}, {}));
  }
  EXPECT_EQ(keys.size(), distinct.size());
}

/// All that goes into the keys of the slices, but for the interfaces of their callees.
std::set<std::string> describeJobs(const Plan &plan) {
  ImageRecipe image = writeRecipe(plan, /*realNames=*/false);
  std::set<std::string> jobs;
  for (const SliceRecipe &slice : image.slices) {
    std::string job = serialize(slice.directives);
    for (size_t piece : slice.pieces)
      job += image.pieces[piece].key;
    jobs.insert(job);
  }
  return jobs;
}

TEST(Keys, SurviveTheAdditionOfAnUnrelatedKernel) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    ProgramBuilder builder;
    addRandomProgram(builder, seed);
    std::set<std::string> before = describeJobs(builder.plan());
    builder.define(Kind::Kernel, "added", 100, /*input=*/3);
    EXPECT_TRUE(std::ranges::includes(describeJobs(builder.plan()), before)) << "seed " << seed;
  }
}

} // namespace
} // namespace offlink::device
