#include "host/targets/DevicePrinting.h"

#include "common/LlvmRelease.h"
#include "common/abi/OpenMP.h"
#include "common/format/Bitcode.h"
#include "common/format/Symbols.h"
#include "embedded/Embedded.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace offlink::host {
namespace {

using embedded::Printing;

constexpr StringLiteral origin = "offlink's device printf";

bool isOpenMP(const TargetGroup &group) { return group.kinds.contains(OffloadKind::OpenMP); }

/// Other names contain this one, so the text alone does not tell.
bool callsVariadicPrint(const GroupMember &member) {
  return member.contents.contains(openmp::variadicPrintFunction) &&
         any_of(readSymbols(member.contents), [](const Symbol &symbol) {
           return !symbol.defined && symbol.name == openmp::variadicPrintFunction;
         });
}

/// -fopenmp-target-debug makes the runtime itself print. The first definition of its flag counts.
bool debugsRuntime(const TargetGroup &group) {
  auto first = find_if(group.members, [&](const GroupMember &member) {
    return member.contents.contains(openmp::debugKind);
  });
  bool debugs = false;
  if (first != group.members.end() && !first->isOpenMPRuntime())
    consumeError(visitModule(first->contents, [&](Module &module) {
      const GlobalVariable *kind = module.getNamedGlobal(openmp::debugKind);
      debugs = kind && kind->hasInitializer() && !kind->getInitializer()->isNullValue();
      return Error::success();
    }));
  return debugs;
}

/// Silence: only the runtime prints, before a trap, so a function that does nothing is enough.
enum class Need { Nothing, Silence, Printing };

Need needOf(const TargetGroup &group) {
  if (!lacksLibc(group))
    return Need::Nothing;
  auto prints = [](const GroupMember &member) {
    return !member.isOpenMPRuntime() &&
           (member.contents.contains(openmp::printFunction) ||
            member.contents.contains(openmp::assertFunction) ||
            member.contents.contains(embedded::reportFunction) || callsVariadicPrint(member));
  };
  return any_of(group.members, prints) || debugsRuntime(group) ? Need::Printing : Need::Silence;
}

bool hasDestructors(const TargetGroup &group) {
  return any_of(group.members, [](const GroupMember &member) {
    return member.contents.contains("llvm.global_dtors");
  });
}

/// Returns bitcode that defines the mailbox.
StringRef defineMailbox(const Triple &triple, BumpPtrAllocator &storage) {
  LLVMContext context;
  Module module(origin, context);
  module.setTargetTriple(release::tripleArgument(triple));
  std::string problem;
  if (const Target *target = TargetRegistry::lookupTarget(module.getTargetTriple(), problem))
    module.setDataLayout(std::unique_ptr<TargetMachine>(
                             target->createTargetMachine(module.getTargetTriple(), "", "", {}, {}))
                             ->createDataLayout());
  Type *words = ArrayType::get(Type::getInt64Ty(context), embedded::printMailboxWords);
  auto *variable = new GlobalVariable(module, words, false, GlobalValue::ExternalLinkage,
                                      Constant::getNullValue(words), embedded::printMailbox);
  variable->setVisibility(GlobalValue::ProtectedVisibility);
  variable->setExternallyInitialized(true);

  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
  return StringRef(bitcode).copy(storage);
}

} // namespace

// Searching for the name as plain text saves parsing the bitcode.
bool lacksLibc(const TargetGroup &group) {
  auto runtime = find_if(group.members, std::mem_fn(&GroupMember::isOpenMPRuntime));
  if (!isOpenMP(group) || !group.target.triple.isAMDGCN() || runtime == group.members.end())
    return false;
  auto onlyRuntimeMentions = [&](StringRef name) {
    return runtime->contents.contains(name) && all_of(group.members, [&](const GroupMember &other) {
             return other.isOpenMPRuntime() || !other.contents.contains(name);
           });
  };
  if (runtime->contents.contains(openmp::libcPrintFunction))
    return onlyRuntimeMentions(openmp::libcPrintFunction);
  // An unknown runtime may define this function itself.
  return openmp::isKnownRuntimeProducer(runtime->contents) &&
         onlyRuntimeMentions(openmp::libcVariadicPrintFunction);
}

Printing addDevicePrinting(MutableArrayRef<TargetGroup> groups, BumpPtrAllocator &storage) {
  SmallVector<Need> needs = to_vector(map_range(groups, needOf));
  bool prints = is_contained(needs, Need::Printing);
  bool printsAtExit = false;
  for (auto [group, need] : zip_equal(groups, needs)) {
    if (need == Need::Printing && hasDestructors(group)) {
      group.members.insert(group.members.begin(),
                           {origin.str(), embedded::deviceFarewellBitcode()});
      printsAtExit = true;
    }
    // Our __assert_fail must come before the runtime's weak one.
    if (need == Need::Printing)
      group.members.insert(find_if(group.members, std::mem_fn(&GroupMember::lazy)),
                           {origin.str(), embedded::devicePrintBitcode()});
    else if (need == Need::Silence)
      group.members.push_back({origin.str(), embedded::deviceSilenceBitcode()});
    // The host registers the variable, so every image must have it.
    if (prints && isOpenMP(group))
      group.members.push_back({origin.str(), defineMailbox(group.target.triple, storage)});
  }
  if (printsAtExit)
    return Printing::UntilExit;
  return prints ? Printing::InRegions : Printing::None;
}

std::vector<std::string> linkerOptionsFor(Printing printing, bool isRelocatable) {
  std::vector<std::string> options;
  if (printing != Printing::None)
    options.push_back(("--wrap=" + openmp::launchKernel).str());
  // The thread that prints for the destructors outlives the library's own end.
  if (printing == Printing::UntilExit && !isRelocatable)
    append_values(options, "-z", "nodelete");
  return options;
}

} // namespace offlink::host
