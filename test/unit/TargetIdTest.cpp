// Which targets' code can be linked together, and which images a set of objects gives.
#include "common/abi/TargetId.h"
#include "host/targets/TargetGroups.h"

#include "gtest/gtest.h"

#include <algorithm>
#include <deque>
#include <random>

namespace offlink {
namespace {

using Names = std::vector<std::string>;

constexpr llvm::StringLiteral amdTriple = "amdgcn-amd-amdhsa";

TargetId amd(llvm::StringRef arch) { return {amdTriple, arch}; }

std::string merged(llvm::StringRef a, llvm::StringRef b) {
  std::optional<TargetId> result = amd(a).merge(amd(b));
  return result ? result->arch() : "none";
}

/// Each processor with each setting of both features.
Names archsOf(const Names &processors) {
  Names archs;
  for (const std::string &processor : processors)
    for (const char *sramecc : {"", ":sramecc+", ":sramecc-"})
      for (const char *xnack : {"", ":xnack+", ":xnack-"})
        archs.push_back(processor + sramecc + xnack);
  return archs;
}

/// Few enough to check the laws on every pair and triple.
std::vector<TargetId> sampleTargets() {
  std::vector<TargetId> targets = {amd(""), {nvptxTriple, "sm_80"}, {"x86_64-pc-linux-gnu", ""}};
  for (const std::string &arch : archsOf({"gfx9-generic", "gfx900", "gfx906", "gfx90a"}))
    targets.push_back(amd(arch));
  return targets;
}

TEST(TargetId, WritesFeaturesInCanonicalOrder) {
  EXPECT_EQ(amd("gfx90a:xnack-:sramecc+").arch(), "gfx90a:sramecc+:xnack-");
  EXPECT_EQ(amd("").name(), amdTriple.str());
}

TEST(TargetId, FitsOnlyTargetsThatAreAtLeastAsSpecific) {
  EXPECT_TRUE(amd("gfx90a").fits(amd("gfx90a:xnack+")));
  EXPECT_FALSE(amd("gfx90a:xnack+").fits(amd("gfx90a")));
  EXPECT_FALSE(amd("gfx90a:xnack+").fits(amd("gfx90a:xnack-")));
  EXPECT_TRUE(amd("gfx9-generic").fits(amd("gfx906")));
  EXPECT_FALSE(amd("gfx9-generic").fits(amd("gfx90a")));
  EXPECT_FALSE(amd("gfx906").fits(amd("gfx9-generic")));
  EXPECT_TRUE(amd("").fits(amd("gfx1100")));
  EXPECT_FALSE(amd("").fits({nvptxTriple, "sm_80"}));
}

TEST(TargetId, IgnoresTheVendor) {
  EXPECT_TRUE(TargetId("x86_64-pc-linux-gnu", "") == TargetId("x86_64-unknown-linux-gnu", ""));
}

TEST(TargetId, Merges) {
  EXPECT_EQ(merged("gfx90a:sramecc+", "gfx90a:xnack-"), "gfx90a:sramecc+:xnack-");
  EXPECT_EQ(merged("gfx9-generic:xnack+", "gfx906"), "gfx906:xnack+");
  EXPECT_EQ(merged("gfx90a:xnack+", "gfx90a:xnack-"), "none");
  EXPECT_EQ(merged("gfx900", "gfx906"), "none");
}

TEST(TargetId, FitsIsAPartialOrderThatRankFollows) {
  std::vector<TargetId> targets = sampleTargets();
  for (const TargetId &a : targets) {
    EXPECT_TRUE(a.fits(a)) << a.name();
    for (const TargetId &b : targets) {
      if (&a == &b || !a.fits(b))
        continue;
      SCOPED_TRACE(a.name() + " fits " + b.name());
      EXPECT_LT(a.rank(), b.rank());
      for (const TargetId &c : targets)
        EXPECT_TRUE(!b.fits(c) || a.fits(c)) << c.name();
    }
  }
}

TEST(TargetId, MergeIsTheLeastTargetThatBothFit) {
  std::vector<TargetId> targets = sampleTargets();
  for (const TargetId &a : targets) {
    for (const TargetId &b : targets) {
      SCOPED_TRACE(a.name() + " and " + b.name());
      std::optional<TargetId> both = a.merge(b);
      EXPECT_TRUE(both == b.merge(a));
      for (const TargetId &c : targets)
        EXPECT_EQ(a.fits(c) && b.fits(c), both && both->fits(c)) << c.name();
    }
  }
}

/// Groups objects of the link line, each given as the targets of its images.
std::vector<host::TargetGroup> group(const std::vector<Names> &archsByObject) {
  std::deque<host::HostObject> objects;
  host::Selection selection;
  for (const Names &archs : archsByObject) {
    host::HostObject &object = objects.emplace_back();
    object.origin = std::to_string(selection.taken.size());
    for (const std::string &arch : archs)
      object.offload.images.push_back({OffloadKind::Hip, amdTriple, arch});
    selection.taken.push_back(&object);
  }
  return llvm::cantFail(host::groupByTarget(selection, {}));
}

Names targetsOf(const std::vector<Names> &archsByObject) {
  Names names;
  for (const host::TargetGroup &one : group(archsByObject))
    names.push_back(one.target.name());
  return names;
}

TEST(TargetGroups, MergeWhatCanShareAnImage) {
  EXPECT_EQ(targetsOf({Names{"gfx90a"}, Names{"gfx90a:xnack+"}}), Names{"gfx90a:xnack+"});
  EXPECT_EQ(targetsOf({Names{"gfx9-generic"}, Names{"gfx906"}}), Names{"gfx906"});
  EXPECT_EQ(targetsOf({Names{"gfx90a"}, Names{"gfx90a:xnack+", "gfx90a:xnack-"}}),
            (Names{"gfx90a:xnack-", "gfx90a:xnack+"}));
}

TEST(TargetGroups, KeepACompleteGenericImageAndPutItLast) {
  EXPECT_EQ(targetsOf({Names{"gfx9-generic", "gfx906"}}), (Names{"gfx906", "gfx9-generic"}));
}

TEST(TargetGroups, ServeEveryObjectInAnyOrder) {
  Names archs = archsOf({"gfx9-generic", "gfx900", "gfx906", "gfx90a"});
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random(seed);
    std::vector<Names> objects(1 + random() % 4);
    for (Names &object : objects)
      std::ranges::sample(archs, std::back_inserter(object), 1 + random() % 2, random);

    std::set<std::string> served;
    for (const host::TargetGroup &one : group(objects)) {
      for (const host::GroupMember &member : one.members) {
        served.insert(member.origin);
        auto fits = [&](const std::string &arch) { return amd(arch).fits(one.target); };
        EXPECT_TRUE(std::ranges::any_of(objects[std::stoul(member.origin)], fits));
      }
    }
    EXPECT_EQ(served.size(), objects.size());

    Names before = targetsOf(objects);
    std::ranges::shuffle(objects, random);
    EXPECT_EQ(targetsOf(objects), before);
  }
}

} // namespace
} // namespace offlink
