#include "host/package/Prune.h"

#include "host/package/Bitcode.h"
#include "host/package/Carriers.h"
#include "host/package/FindImages.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Path.h"

#include <deque>

using namespace llvm;

namespace offlink::host {
namespace {

using Format = Carrier::Format;

/// The greatest alignment, up to the usual one, that the entries have in common.
uint64_t alignmentOf(const Carrier &bundle) {
  uint64_t offsets = bundleAlignment;
  for (const DeviceImage &entry : bundle.images)
    offsets |= entry.contents.data() - bundle.images.front().contents.data();
  return offsets & -offsets;
}

/// Keeps the format's version, since the runtime that reads it may know no other.
Expected<std::string> compressLike(const Carrier &original, StringRef bundle) {
  constexpr int quickLevel = 3, tightLevel = 19;
  std::string packed;
  for (int level : {quickLevel, tightLevel}) {
    if (Error error =
            compressBundle(bundle, {level, std::max(original.version, 2U)}).moveInto(packed))
      return error;
    // Version 1 is version 2 without the total size.
    if (original.version == 1)
      packed.erase(8, 4)[4] = 1;
    if (packed.size() <= original.bytes.size())
      break;
  }
  return packed;
}

/// Lays an object out again, which closes the gaps behind sections that have shrunk.
Expected<std::string> compactObject(StringRef bytes, ArrayRef<StringRef> removedSections) {
  objcopy::ConfigManager config;
  for (StringRef name : removedSections)
    cantFail(config.Common.ToRemove.addMatcher(objcopy::NameOrPattern::create(
        name, objcopy::MatchStyle::Literal, [](Error error) { return error; })));
  auto object = object::createBinary({bytes, ""});
  if (!object)
    return object.takeError();
  std::string result;
  raw_string_ostream stream(result);
  if (Error error = objcopy::executeObjcopyOnBinary(config, **object, stream))
    return error;
  return result;
}

class Pruner {
public:
  explicit Pruner(function_ref<bool()> ask) : ask(ask) {}

  /// A file that loses nothing stays as it is, to the byte. One that was only device code, and
  /// loses all of it, becomes empty.
  Expected<std::string> pruneFile(MemoryBufferRef file) {
    StringRef bytes = file.getBuffer();
    switch (classifyFile(bytes)) {
    case FileKind::Archive:
      return pruneArchive(file);
    case FileKind::Carriers:
      return pruneCarriers(bytes, /*keepsOffsets=*/false);
    case FileKind::HostElf:
      return pruneElf(bytes);
    case FileKind::HostBitcode:
      return pruneBitcode(bytes);
    case FileKind::BareImage:
      return keeps() ? bytes.str() : "";
    case FileKind::Other:
      break;
    }
    return bytes.str();
  }

  uint64_t blankedBytes = 0;

private:
  bool keeps() {
    bool isKept = ask();
    dropped += !isKept;
    return isKept;
  }

  Expected<std::string> pruneCarrier(const Carrier &carrier) {
    if (carrier.format == Format::OffloadBinary || carrier.format == Format::CudaFatBinary)
      return keeps() ? carrier.bytes.str() : "";
    std::vector<BundleEntry> entries;
    for (const DeviceImage &entry : carrier.images)
      if (isHostEntry(entry) || keeps())
        entries.push_back({entry.bundleId.str(), entry.contents});
    if (entries.size() == carrier.images.size())
      return carrier.bytes.str();
    std::string bundle = writeBundleEntries(entries, alignmentOf(carrier));
    if (carrier.format == Format::Bundle)
      return bundle;
    return compressLike(carrier, bundle);
  }

  Expected<std::string> pruneCarriers(StringRef bytes, bool keepsOffsets) {
    BumpPtrAllocator storage;
    Expected<std::vector<Carrier>> carriers = readCarriers(bytes, storage);
    if (!carriers)
      return carriers.takeError();
    size_t droppedBefore = dropped;
    std::string result;
    for (const Carrier &carrier : *carriers) {
      Expected<std::string> pruned = pruneCarrier(carrier);
      if (!pruned)
        return pruned.takeError();
      bool isBinary = carrier.format == Format::OffloadBinary;
      if (!keepsOffsets) {
        result.resize(alignTo(result.size(), isBinary ? 8 : bundleAlignment));
      } else if (pruned->size() > carrier.bytes.size()) {
        return createStringError("a pruned bundle does not fit in the place of the original");
      } else {
        result.resize(carrier.bytes.begin() - bytes.begin());
        // The OpenMP runtime still looks at a dropped image, and passes over zeros.
        if (isBinary || &carrier != &carriers->back()) {
          blankedBytes += carrier.bytes.size() - pruned->size();
          pruned->resize(carrier.bytes.size());
        }
      }
      result += *pruned;
    }
    return dropped == droppedBefore ? bytes.str() : result;
  }

  Expected<std::string> pruneSection(const ImageSection &section) {
    if (section.entry)
      return keeps() ? section.contents.str() : "";
    return pruneCarriers(section.contents, section.isLoaded);
  }

  Expected<std::string> pruneElf(StringRef bytes) {
    Expected<std::vector<ImageSection>> sections = findImageSections(bytes);
    if (!sections)
      return sections.takeError();
    bool isLinked = identify_magic(bytes) != file_magic::elf_relocatable;
    size_t droppedBefore = dropped;
    std::string result = bytes.str();
    std::vector<StringRef> removed;
    for (const ImageSection &section : *sections) {
      Expected<std::string> pruned = pruneSection(section);
      if (!pruned)
        return pruned.takeError();
      size_t room = section.contents.size();
      if (pruned->size() > room)
        return createStringError("section " + section.name + " would grow");
      if (isLinked)
        blankedBytes += room - pruned->size();
      else
        support::endian::write64le(&result[section.sizeField], pruned->size());
      if (section.entry && pruned->empty())
        removed.push_back(section.name);
      pruned->resize(room);
      result.replace(section.contents.begin() - bytes.begin(), room, *pruned);
    }
    if (isLinked || dropped == droppedBefore)
      return result;
    return compactObject(result, removed);
  }

  Expected<std::string> pruneBitcode(StringRef bytes) {
    size_t droppedBefore = dropped;
    std::vector<std::string> contents;
    if (Error error = forEachCarrierVariable(bytes, [&](StringRef, StringRef carriers) {
          return pruneCarriers(carriers, /*keepsOffsets=*/false).moveInto(contents.emplace_back());
        }))
      return error;
    if (dropped == droppedBefore)
      return bytes.str();
    return replaceCarrierVariables(bytes, contents);
  }

  Error pruneMember(const object::Archive::Child &child, std::deque<std::string> &storage,
                    std::vector<NewArchiveMember> &members) {
    auto member = NewArchiveMember::getOldMember(child, /*Deterministic=*/true);
    if (!member)
      return member.takeError();
    StringRef name = member->MemberName;
    Expected<std::string> pruned = pruneFile({member->Buf->getBuffer(), name});
    if (!pruned)
      return createFileError(name, pruned.takeError());
    if (pruned->empty() && member->Buf->getBufferSize() != 0)
      return Error::success();
    if (child.getParent()->isThin())
      name = sys::path::filename(name);
    StringRef contents = storage.emplace_back(std::move(*pruned));
    members.emplace_back(MemoryBufferRef(contents, storage.emplace_back(name)));
    return Error::success();
  }

  /// A thin archive becomes an ordinary one, so that the files it names stay untouched.
  Expected<std::string> pruneArchive(MemoryBufferRef file) {
    auto archive = object::Archive::create(file);
    if (!archive)
      return archive.takeError();
    size_t droppedBefore = dropped;
    std::deque<std::string> storage;
    std::vector<NewArchiveMember> members;
    Error walk = Error::success();
    for (const object::Archive::Child &child : (*archive)->children(walk))
      if (Error error = pruneMember(child, storage, members))
        return joinErrors(std::move(error), std::move(walk));
    if (walk)
      return walk;
    if (dropped == droppedBefore && !(*archive)->isThin())
      return file.getBuffer().str();
    auto written = writeArchiveToBuffer(members, SymtabWritingMode::NormalSymtab,
                                        object::Archive::K_GNU, /*Deterministic=*/true,
                                        /*Thin=*/false);
    if (!written)
      return written.takeError();
    return (*written)->getBuffer().str();
  }

  function_ref<bool()> ask;
  size_t dropped = 0;
};

} // namespace

Expected<Pruned> pruneImages(MemoryBufferRef file, function_ref<bool()> keeps) {
  Pruner pruner(keeps);
  Expected<std::string> contents = pruner.pruneFile(file);
  if (!contents)
    return createFileError(file.getBufferIdentifier(), contents.takeError());
  return Pruned{std::move(*contents), pruner.blankedBytes};
}

} // namespace offlink::host
