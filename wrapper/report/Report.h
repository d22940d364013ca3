// What --offlink-report says about one link, before it is given a format.
#pragma once

#include "common/format/ImageDescription.h"
#include "wrapper/report/LinkRecord.h"

namespace offlink::wrapper {

struct MemberReport {
  std::string member;
  bool taken;
  /// The symbol that the member was taken for, and the object that needed it, if known.
  std::string symbol, neededBy;
  std::string reason;
};

struct TargetReport {
  const TargetId &target;
  const device::Image &image;
  ImageDescription description;
  /// One for each kernel of the description; null for a kernel that came as machine code.
  std::vector<const device::KernelFacts *> facts;
  /// The archive members that only device code needed.
  std::vector<MemberReport> members;
  /// Empty unless it is an OpenMP image.
  llvm::StringRef openMPRuntime, whyThatRuntime;
};

struct Report {
  const LinkRecord &link;
  /// Empty unless the link failed.
  std::string error;
  /// The archive members that have device code.
  std::vector<MemberReport> members;
  std::vector<TargetReport> targets;

  /// "hit", "miss" or "off".
  llvm::StringRef cacheResult(const device::SliceRecord &slice) const;
};

/// The kernel's variables, and under an empty name whatever else the back end has added.
std::vector<device::LdsVariable> ldsLayout(const KernelDescription &kernel,
                                           const device::KernelFacts &facts);
std::string readableLdsName(const device::LdsVariable &variable);
/// Includes those that clang had already moved to LDS when it compiled the file.
std::vector<device::OpenMPNote> globalizedVariables(const device::KernelFacts &facts);
/// Where a globalized variable ended: "stack", "LDS" or "heap".
llvm::StringRef placementOf(const device::OpenMPNote &note);

std::vector<MemberReport> explainHostMembers(const LinkRecord &link);
MemberReport explainMember(std::string member, std::string symbol, std::string neededBy);

std::string formatText(const Report &report);
std::string formatJson(const Report &report, unsigned indent);
/// The page that shows a JSON report.
std::string formatHtml(llvm::StringRef json);

} // namespace offlink::wrapper
