#include "host/targets/OpenMPRuntime.h"

#include "common/abi/OpenMP.h"
#include "common/format/Symbols.h"
#include "embedded/Embedded.h"
#include "host/targets/Audit.h"

#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace offlink::host {
namespace {

/// What the inputs define and use, the toolchain's runtime aside.
struct Interface {
  StringSet<> defined;
  /// Each with the first input that uses it.
  std::vector<std::pair<std::string, const GroupMember *>> runtimeCalls;
  const GroupMember *definesRuntime = nullptr;

  void addDefinitions(StringRef contents) {
    for (const Symbol &symbol : skimSymbols(contents))
      if (symbol.defined)
        defined.insert(symbol.name);
  }
};

bool isRuntimeName(StringRef name) {
  return any_of(openmp::runtimePrefixes,
                [&](StringRef prefix) { return name.starts_with(prefix); });
}

Interface readInterface(const TargetGroup &group) {
  Interface interface;
  for (const GroupMember &member : group.members)
    if (!member.isOpenMPRuntime())
      for (const Symbol &symbol : skimSymbols(member.contents)) {
        if (symbol.defined && symbol.name == openmp::initializeKernel)
          interface.definesRuntime = &member;
        if (symbol.defined)
          interface.defined.insert(symbol.name);
        else if (isRuntimeName(symbol.name))
          interface.runtimeCalls.emplace_back(symbol.name, &member);
      }
  return interface;
}

/// Why only the toolchain's runtime will do, or "". A function that it lacks too is left to the
/// link, which names it if it is really needed.
std::string findNeedForToolchains(const TargetGroup &group, Interface interface) {
  interface.addDefinitions(embedded::openMPRuntimeBitcode());
  erase_if(interface.runtimeCalls,
           [&](auto &call) { return interface.defined.contains(call.first); });
  if (interface.runtimeCalls.empty())
    return "";
  Interface own, toolchains;
  own.addDefinitions(embedded::devicePrintBitcode());
  for (const embedded::SupportPart &part : embedded::supportLibrary())
    own.addDefinitions(part.bitcode);
  for (const GroupMember &member : group.members)
    if (member.isOpenMPRuntime())
      toolchains.addDefinitions(member.contents);
  for (const auto &[name, user] : interface.runtimeCalls)
    if (!own.defined.contains(name) && toolchains.defined.contains(name))
      return user->origin + " calls " + name + ", which offlink's lacks";
  return "";
}

} // namespace

bool hasOwnRuntimeFor(const TargetGroup &group) {
  return group.kinds.contains(OffloadKind::OpenMP) && group.target.triple.isAMDGCN();
}

Error chooseOpenMPRuntime(TargetGroup &group, bool wantsToolchains) {
  if (!group.kinds.contains(OffloadKind::OpenMP))
    return Error::success();
  auto keepToolchains = [&](std::string reason) {
    group.runtimeChoice = {"toolchain", std::move(reason)};
    return checkOpenMPRuntime(group);
  };
  if (!hasOwnRuntimeFor(group))
    return keepToolchains("offlink's serves only AMDGPU");
  if (wantsToolchains)
    return keepToolchains("--offlink-openmp-runtime asks for it");
  Interface interface = readInterface(group);
  if (interface.definesRuntime)
    return keepToolchains(interface.definesRuntime->origin + " defines one");
  bool hasHeap = interface.defined.contains(openmp::allocateOnHeap);
  if (std::string need = findNeedForToolchains(group, std::move(interface)); !need.empty())
    return keepToolchains(std::move(need));

  group.runtimeChoice = {"offlink", "it is the default"};
  erase_if(group.members, std::mem_fn(&GroupMember::isOpenMPRuntime));
  group.members.push_back({ownRuntimeOrigin.str(), embedded::openMPRuntimeBitcode(), "",
                           /*lazy=*/true});
  if (!hasHeap)
    group.members.push_back({"offlink's device heap", embedded::deviceHeapBitcode(), "",
                             /*lazy=*/true, /*isSupport=*/true});
  return Error::success();
}

} // namespace offlink::host
