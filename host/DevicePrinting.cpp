#include "host/DevicePrinting.h"

#include "common/LlvmRelease.h"
#include "host/Embedded.h"
#include "host/Symbols.h"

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

bool isRuntime(const GroupMember &member) {
  return StringRef(member.origin).contains(release::hostRuntimeArchive);
}

/// These go by the plain-text names in the bitcode, as nearly every link must find nothing.
bool lacksLibc(const TargetGroup &group) {
  if (release::hasDeviceRuntimeArchive || !isOpenMP(group) || !group.target.triple.isAMDGCN())
    return false;
  auto mentions = make_filter_range(group.members, [](const GroupMember &member) {
    return member.contents.contains("rpc_fprintf");
  });
  return !mentions.empty() && all_of(mentions, isRuntime);
}

/// -fopenmp-target-debug makes the runtime itself print. The first definition of its flag counts.
bool debugsRuntime(const TargetGroup &group) {
  constexpr StringLiteral flag = "__omp_rtl_debug_kind";
  auto first = find_if(group.members,
                       [&](const GroupMember &member) { return member.contents.contains(flag); });
  bool debugs = false;
  if (first != group.members.end() && !isRuntime(*first))
    consumeError(visitModule(first->contents, [&](Module &module) {
      const GlobalVariable *kind = module.getNamedGlobal(flag);
      debugs = kind && kind->hasInitializer() && !kind->getInitializer()->isNullValue();
      return Error::success();
    }));
  return debugs;
}

enum class Need { Nothing, Silence, Printing };

Need needOf(const TargetGroup &group) {
  if (!lacksLibc(group))
    return Need::Nothing;
  auto prints = [](const GroupMember &member) {
    return !isRuntime(member) && (member.contents.contains("__llvm_omp_vprintf") ||
                                  member.contents.contains("__assert_fail"));
  };
  return any_of(group.members, prints) || debugsRuntime(group) ? Need::Printing : Need::Silence;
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
  SmallVector<Need> needs = to_vector(map_range(groups, needOf));
  bool prints = is_contained(needs, Need::Printing);
  for (auto [group, need] : zip_equal(groups, needs)) {
    // Before the runtime, so that its weak __assert_fail loses.
    if (need == Need::Printing)
      group.members.insert(find_if(group.members, std::mem_fn(&GroupMember::lazy)),
                           {origin.str(), devicePrintBitcode()});
    else if (need == Need::Silence)
      group.members.push_back({origin.str(), deviceSilenceBitcode()});
    // The host registers the variable, so every image must have it.
    if (prints && isOpenMP(group))
      group.members.push_back({origin.str(), defineBufferPointer(group.target.triple, storage)});
  }
  return prints;
}

} // namespace offlink::host
