#include "host/DevicePrinting.h"

#include "host/Embedded.h"
#include "host/Release.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace offlink::host {
namespace {

constexpr StringLiteral origin = "offlink's device printf";

bool isOpenMP(const TargetGroup &group) { return group.kinds.contains(OffloadKind::OpenMP); }

/// Goes by the plain-text names in the bitcode, as nearly every link must find that it does not.
bool needsPrinting(const TargetGroup &group) {
  if (release::hasDeviceRuntimeArchive || !isOpenMP(group) || !group.target.triple.isAMDGCN())
    return false;
  bool prints = false, runtimeNeedsLibc = false;
  for (const GroupMember &member : group.members) {
    if (StringRef(member.origin).contains(release::hostRuntimeArchive))
      runtimeNeedsLibc |= member.contents.contains("rpc_fprintf");
    else if (member.contents.contains("rpc_fprintf"))
      return false;
    else
      prints |= member.contents.contains("__llvm_omp_vprintf") ||
                member.contents.contains("__assert_fail");
  }
  return prints && runtimeNeedsLibc;
}

/// Returns bitcode that defines the pointer to the buffer.
StringRef defineBufferPointer(const Triple &triple, BumpPtrAllocator &storage) {
  LLVMContext context;
  Module module(origin, context);
  module.setTargetTriple(release::tripleArgument(triple));
  std::string problem;
  if (const Target *target = TargetRegistry::lookupTarget(module.getTargetTriple(), problem))
    module.setDataLayout(std::unique_ptr<TargetMachine>(
                             target->createTargetMachine(module.getTargetTriple(), "", "", {}, {}))
                             ->createDataLayout());
  PointerType *pointer = PointerType::getUnqual(context);
  auto *variable = new GlobalVariable(module, pointer, false, GlobalValue::ExternalLinkage,
                                      ConstantPointerNull::get(pointer), "__offlink_print_buffer");
  variable->setVisibility(GlobalValue::ProtectedVisibility);
  variable->setExternallyInitialized(true);

  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
  return StringRef(bitcode).copy(storage);
}

} // namespace

bool addDevicePrinting(MutableArrayRef<TargetGroup> groups, BumpPtrAllocator &storage) {
  if (none_of(groups, needsPrinting))
    return false;
  for (TargetGroup &group : make_filter_range(groups, isOpenMP)) {
    // Before the runtime, so that its weak __assert_fail loses.
    if (needsPrinting(group))
      group.members.insert(find_if(group.members, std::mem_fn(&GroupMember::lazy)),
                           {origin.str(), devicePrintBitcode()});
    // The host registers the variable, so every image must have it.
    group.members.push_back({origin.str(), defineBufferPointer(group.target.triple, storage)});
  }
  return true;
}

} // namespace offlink::host
