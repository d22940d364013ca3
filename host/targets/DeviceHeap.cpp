#include "host/targets/DeviceHeap.h"

#include "common/abi/OpenMP.h"
#include "common/format/Symbols.h"
#include "embedded/Embedded.h"

using namespace llvm;

namespace offlink::host {
namespace {

bool hasOwnHeap(const GroupMember &member) {
  return !member.isOpenMPRuntime() && member.contents.contains(openmp::allocateOnHeap) &&
         any_of(readSymbols(member.contents), [](const Symbol &symbol) {
           return symbol.defined && symbol.name == openmp::allocateOnHeap;
         });
}

} // namespace

void addDeviceHeap(TargetGroup &group) {
  auto runtime = find_if(group.members, std::mem_fn(&GroupMember::isOpenMPRuntime));
  if (group.kinds.contains(OffloadKind::OpenMP) && group.target.triple.isAMDGCN() &&
      runtime != group.members.end() && openmp::isKnownRuntimeProducer(runtime->contents) &&
      none_of(group.members, hasOwnHeap))
    // Of two weak definitions, the first prevails.
    group.members.insert(runtime, {"offlink's device heap", embedded::deviceHeapBitcode(), "",
                                   /*lazy=*/false, /*isSupport=*/true});
}

} // namespace offlink::host
