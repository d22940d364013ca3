#include "host/targets/SupportLibrary.h"
#include "common/abi/Maths.h"
#include "common/abi/OpenMP.h"
#include "common/format/Symbols.h"
#include "embedded/Embedded.h"
#include "host/targets/DevicePrinting.h"

#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace offlink::host {
namespace {

using embedded::SupportPart;

/// Calls of these parts appear only when an input is indexed, so no symbol foretells them.
constexpr StringLiteral alwaysOffered[] = {"Atomics", "Remainder"};

void addUndefined(StringRef contents, StringSet<> &wanted) {
  for (const Symbol &symbol : skimSymbols(contents))
    if (std::string function = maths::replacementOf(symbol.name); !symbol.defined)
      wanted.insert(function.empty() ? symbol.name : function);
}

bool definesAny(const SupportPart &part, const StringSet<> &wanted) {
  return any_of(skimSymbols(part.bitcode), [&](const Symbol &symbol) {
    return symbol.defined && wanted.contains(symbol.name);
  });
}

bool suits(const SupportPart &part, const TargetGroup &group) {
  bool isOpenMP = group.kinds.contains(OffloadKind::OpenMP);
  if (part.name == "LibcReport")
    return isOpenMP && !lacksLibc(group);
  return !isOpenMP || !part.name.starts_with("Hip");
}

} // namespace

void addSupportLibrary(TargetGroup &group) {
  if (!group.target.triple.isAMDGCN())
    return;
  StringSet<> wanted;
  for (const GroupMember &member : group.members)
    if (!member.isOpenMPRuntime())
      addUndefined(member.contents, wanted);
  std::vector<SupportPart> left = embedded::supportLibrary();
  auto isWanted = [&](const SupportPart &part) {
    return (is_contained(alwaysOffered, part.name) || definesAny(part, wanted)) &&
           suits(part, group);
  };
  for (auto part = find_if(left, isWanted); part != left.end(); part = find_if(left, isWanted)) {
    group.members.push_back({("offlink's support library(" + part->name + ")").str(), part->bitcode,
                             "", /*lazy=*/true, /*isSupport=*/true});
    addUndefined(part->bitcode, wanted);
    left.erase(part);
  }
}

bool needsSupportLibrary(StringRef object) {
  StringSet<> wanted;
  addUndefined(object, wanted);
  return any_of(embedded::supportLibrary(),
                [&](const SupportPart &part) { return definesAny(part, wanted); });
}

} // namespace offlink::host
