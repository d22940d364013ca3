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

/// Searching for the name as plain text first saves parsing most inputs.
bool hasSymbol(const GroupMember &member, StringRef name, bool defined) {
  return member.contents.contains(name) &&
         any_of(skimSymbols(member.contents), [&](const Symbol &symbol) {
           return symbol.defined == defined && symbol.name == name;
         });
}

/// glibc's headers turn some of these into others.
bool callsVariadicPrint(const GroupMember &member) {
  const StringRef names[] = {openmp::variadicPrintFunction,
                             openmp::libcVariadicPrintFunction,
                             "vfprintf",
                             "__printf_chk",
                             "__vprintf_chk",
                             "__vfprintf_chk",
                             "puts",
                             "putchar",
                             "putc"};
  return any_of(names, [&](StringRef name) { return hasSymbol(member, name, /*defined=*/false); });
}

bool definesLibcPrinting(const TargetGroup &group) {
  return any_of(group.members, [](const GroupMember &member) {
    return hasSymbol(member, "fprintf", /*defined=*/true);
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
  if (any_of(group.members, prints))
    return Need::Printing;
  if (group.hasOwnRuntime())
    return Need::Nothing;
  return debugsRuntime(group) ? Need::Printing : Need::Silence;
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
  Type *word = Type::getInt64Ty(context);
  // On AMDGPU the symbol names only the end of a variable, which begins with the PrintNotes.
  unsigned before = triple.isAMDGCN() ? embedded::printNotesWords : 0;
  Type *words = ArrayType::get(word, before + embedded::printMailboxWords);
  auto *variable = new GlobalVariable(module, words, false, GlobalValue::ExternalLinkage,
                                      Constant::getNullValue(words));
  variable->setExternallyInitialized(true);
  GlobalValue *mailbox = variable;
  if (before != 0) {
    // An alias has its own size only if what it points into is private.
    variable->setLinkage(GlobalValue::PrivateLinkage);
    variable->setName("notes_and_mailbox");
    mailbox = GlobalAlias::create(
        ArrayType::get(word, embedded::printMailboxWords), variable->getAddressSpace(),
        GlobalValue::ExternalLinkage, "",
        ConstantExpr::getInBoundsGetElementPtr(word, variable, ConstantInt::get(word, before)),
        &module);
  }
  mailbox->setName(embedded::printMailbox);
  mailbox->setVisibility(GlobalValue::ProtectedVisibility);

  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
  return StringRef(bitcode).copy(storage);
}

} // namespace

bool lacksLibc(const TargetGroup &group) {
  auto runtime = find_if(group.members, std::mem_fn(&GroupMember::isOpenMPRuntime));
  if (!isOpenMP(group) || !group.target.triple.isAMDGCN() || runtime == group.members.end())
    return false;
  auto othersMention = [&](StringRef name) {
    return any_of(group.members, [&](const GroupMember &other) {
      return !other.isOpenMPRuntime() && !other.isSupport && other.contents.contains(name);
    });
  };
  if (group.hasOwnRuntime())
    return !othersMention(openmp::libcPrintFunction) && !definesLibcPrinting(group);
  if (runtime->contents.contains(openmp::libcPrintFunction))
    return !othersMention(openmp::libcPrintFunction);
  // A runtime that was built for no C library defines this itself.
  return hasSymbol(*runtime, openmp::libcVariadicPrintFunction, /*defined=*/false) &&
         !othersMention(openmp::libcVariadicPrintFunction);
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

} // namespace offlink::host
