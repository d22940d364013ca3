#include "host/targets/Audit.h"

#include "common/Errors.h"
#include "common/LlvmRelease.h"
#include "common/abi/OpenMP.h"
#include "common/abi/TargetId.h"
#include "common/format/Bitcode.h"
#include "common/format/Elf.h"
#include "common/format/ImageSections.h"
#include "common/format/Symbols.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace offlink::host {
namespace {

struct IndexedImage {
  OffloadKind kind;
  std::string target;
  StringSet<> definitions;
};

IndexedImage indexImage(const DeviceImage &image) {
  IndexedImage indexed{image.kind, image.target().name()};
  for (const Symbol &symbol : readSymbols(image.contents))
    if (symbol.defined)
      indexed.definitions.insert(symbol.name);
  return indexed;
}

/// The old HIP driver writes no entry table. Its objects register what their device code exports.
std::vector<OffloadEntry> entriesOf(const HostObject &object) {
  if (object.offload.oldDriverSymbols.empty())
    return object.offload.table.entries;
  std::vector<OffloadEntry> entries;
  for (const std::string &name : readKernelNames(object.offload.images.front().contents))
    entries.push_back({OffloadKind::Hip, (entryPrefix + name).str(), 0, 0});
  return entries;
}

std::string describeCause(const HostObject &object) {
  std::vector<std::string> targets;
  for (const DeviceImage &image : object.offload.images)
    if (std::string name = image.target().name(); !is_contained(targets, name))
      targets.push_back(std::move(name));
  if (targets.empty())
    return "it holds no device code: it was compiled for the host only, or its .llvm.offloading "
           "section was stripped";
  return "it was compiled for " + join(targets, ", ");
}

std::string describeMissing(const HostObject &object, StringRef where,
                            ArrayRef<const OffloadEntry *> entries) {
  constexpr size_t mostListed = 5;
  std::string text = (object.origin + " registers what is missing from " + where).str();
  for (const OffloadEntry *entry : entries.take_front(mostListed))
    text +=
        (entry->size == 0 ? "\n>>> kernel " : "\n>>> variable ") + demangle(entry->deviceName());
  if (entries.size() > mostListed)
    text += "\n>>> and " + std::to_string(entries.size() - mostListed) + " more";
  return text + "\n>>> " + describeCause(object);
}

/// The names that the object's own device code defines, and whether the host can look each up.
StringMap<bool> ownDefinitions(const HostObject &object) {
  StringMap<bool> isExported;
  for (const DeviceImage &image : object.offload.images) {
    for (const Symbol &symbol : readSymbols(image.contents))
      if (symbol.defined)
        isExported[symbol.name] = true;
    consumeError(visitModule(image.contents, [&](Module &module) {
      for (const GlobalValue &global : module.global_values())
        if (global.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS)
          isExported[global.getName()] = false;
        else if (global.hasLocalLinkage())
          isExported.try_emplace(global.getName(), false);
      return Error::success();
    }));
  }
  return isExported;
}

/// The link cannot lose what it was never given. Such a program is valid if it does not use the
/// entry, as when a kernel stands under `#ifndef __HIP_DEVICE_COMPILE__`.
void auditAbsentEntries(const HostObject &object, std::vector<const OffloadEntry *> absent,
                        std::vector<AuditFinding> &findings) {
  StringMap<bool> isExported = ownDefinitions(object);
  // Clang registers a `used` static variable, and one in LDS. Neither has a symbol in any image.
  erase_if(absent, [&](const OffloadEntry *entry) {
    return entry->size != 0 && isExported.contains(entry->deviceName()) &&
           !isExported.lookup(entry->deviceName());
  });
  bool isLost = object.offload.images.empty() || any_of(absent, [&](const OffloadEntry *entry) {
                  return isExported.lookup(entry->deviceName());
                });
  if (!absent.empty())
    findings.push_back({describeMissing(object, "every device image", absent), isLost});
}

void auditObject(const HostObject &object, ArrayRef<IndexedImage> images,
                 std::vector<AuditFinding> &findings) {
  std::vector<OffloadEntry> entries = entriesOf(object);
  // The missing entries, by the list of targets that lack them. The empty key stands for all
  // targets.
  std::map<std::string, std::vector<const OffloadEntry *>> missing;
  for (const OffloadEntry &entry : entries) {
    if (entry.isRequirement() || entry.kind == OffloadKind::None)
      continue;
    SmallVector<StringRef> lacking;
    bool isAnywhere = false;
    for (const IndexedImage &image : images) {
      if (image.kind != entry.kind)
        continue;
      if (image.definitions.contains(entry.deviceName()))
        isAnywhere = true;
      else
        lacking.push_back(image.target);
    }
    if (!isAnywhere || !lacking.empty())
      missing[isAnywhere ? join(lacking, ", ") : ""].push_back(&entry);
  }
  for (const auto &[targets, lost] : missing) {
    if (targets.empty())
      auditAbsentEntries(object, lost, findings);
    else
      findings.push_back({describeMissing(object, "the device image for " + targets, lost), false});
  }
}

} // namespace

std::vector<AuditFinding> auditImages(const Selection &selection, ArrayRef<DeviceImage> images) {
  TimeTraceScope scope("Audit");
  std::vector<IndexedImage> indexed;
  for (const DeviceImage &image : images)
    indexed.push_back(indexImage(image));
  std::vector<AuditFinding> findings;
  for (const HostObject *object : selection.taken)
    auditObject(*object, indexed, findings);
  return findings;
}

std::vector<AuditFinding> auditSharedLibraries(const HostInputs &inputs) {
  std::vector<AuditFinding> findings;
  for (const InputFile &library : inputs.files) {
    StringRef bytes = library.buffer->getBuffer();
    if (library.format != InputFile::Format::SharedLibrary)
      continue;
    auto images = expectedToOptional(findImageSections(bytes));
    if (images && images->empty() && any_of(runtimeKinds, [&](OffloadKind kind) {
          return hasSection(cantFail(ElfFile::create(bytes)), release::entrySection(kind));
        }))
      findings.push_back(
          {library.path +
               " has kernels, but was linked without their device code\n>>> link it "
               "with the offloading flags; libtool drops those that are not part of CC "
               "or CXX\n>>> to use it as it is, pass -Wl,--offlink-missing-kernels=ignore",
           /*isLost=*/true});
  }
  return findings;
}

Error checkOpenMPRuntime(const TargetGroup &group) {
  if (!group.kinds.contains(OffloadKind::OpenMP) || !group.target.isGpu())
    return Error::success();
  const GroupMember *user = nullptr;
  // The runtime comes last.
  for (const GroupMember &member : reverse(group.members)) {
    if (!member.contents.contains(openmp::initializeKernel))
      continue;
    // It is too large to be read for this.
    if (member.isOpenMPRuntime())
      return Error::success();
    for (const Symbol &symbol : readSymbols(member.contents)) {
      if (symbol.name == openmp::initializeKernel && symbol.defined)
        return Error::success();
      if (symbol.name == openmp::initializeKernel && !member.lazy)
        user = &member;
    }
  }
  if (!user)
    return Error::success();
  StringRef library = release::hasDeviceRuntimeArchive ? release::deviceRuntimeLibrary
                                                       : release::hostRuntimeArchive;
  return failure(user->origin +
                 " has a target region, but the link has no OpenMP device runtime for " +
                 group.target.name() + "\n>>> clang adds " + library +
                 " for -fopenmp, but not with -nogpulib, or the -nostdlib that libtool gives C++");
}

} // namespace offlink::host
