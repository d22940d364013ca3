#include "wrapper/tools/PruneImages.h"
#include "wrapper/tools/ShrinkLinked.h"

#include "common/Errors.h"
#include "common/LlvmRelease.h"
#include "common/format/Archive.h"
#include "common/format/Bitcode.h"
#include "common/format/Bundle.h"
#include "common/format/CompressedBundle.h"
#include "common/format/Containers.h"
#include "common/format/FindImages.h"
#include "common/format/ImageSections.h"
#include "common/format/OffloadBinary.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

using Format = Container::Format;

/// The greatest alignment, up to the usual one, that the entries have in common.
uint64_t alignmentOf(const Container &bundle) {
  uint64_t offsets = bundleAlignment;
  for (const DeviceImage &entry : bundle.images)
    offsets |= entry.contents.data() - bundle.images.front().contents.data();
  return offsets & -offsets;
}

/// Keeps the format's version, since the runtime that reads it may know no other.
Expected<std::string> compressLike(const Container &original, StringRef bundle) {
  constexpr int quickLevel = 3, tightLevel = 19;
  std::string packed;
  for (int level : {quickLevel, tightLevel}) {
    if (Error error =
            compressBundle(bundle, {level, std::max(original.version, 2U)}).moveInto(packed))
      return error;
    if (original.version == 1)
      downgradeToVersion1(packed);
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

/// The type of a variable includes its size, so new contents need a new variable.
void replaceContents(GlobalVariable &variable, StringRef contents) {
  Constant *data = ConstantDataArray::getString(variable.getContext(), contents, false);
  auto *replacement = new GlobalVariable(*variable.getParent(), data->getType(),
                                         variable.isConstant(), variable.getLinkage(), data);
  replacement->copyAttributesFrom(&variable);
  replacement->copyMetadata(&variable, 0);
  replacement->takeName(&variable);
  variable.replaceAllUsesWith(replacement);
  variable.eraseFromParent();
}

/// Returns host bitcode whose image sections hold `contents`, one for each.
Expected<std::string> replaceImageSections(StringRef bytes, ArrayRef<std::string> contents) {
  // Rewriting upgrades the bitcode, after which the linker of its own release could not read it.
  if (unsigned producer = bitcodeRelease(bytes); producer != release::major)
    return failure("host bitcode from LLVM " + Twine(producer) +
                   " can be rewritten only by an offlink built for that release");
  std::string result;
  if (Error error = visitModule(bytes, [&](Module &module) -> Error {
        if (!result.empty())
          return failure("cannot rewrite host bitcode built with -fsplit-lto-unit");
        if (Error error = module.materializeAll())
          return error;
        std::vector<ImageSection> sections = findImageSections(module);
        for (auto [section, pruned] : zip(sections, contents))
          replaceContents(*section.variable, pruned);
        raw_string_ostream stream(result);
        WriteBitcodeToFile(module, stream);
        return Error::success();
      }))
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
    case FileKind::Containers:
      return pruneContainers(bytes, /*keepsOffsets=*/false);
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

  /// The entries that stay become offload binaries of their own.
  std::string pruneEntries(const Container &binary) {
    size_t droppedBefore = dropped;
    std::string kept;
    for (const DeviceImage &entry : binary.images)
      if (keeps())
        kept += writeOffloadBinary(entry);
    return dropped == droppedBefore ? binary.bytes.str() : kept;
  }

  Expected<std::string> pruneContainer(const Container &container) {
    if (container.format == Format::OffloadBinary && container.images.size() > 1)
      return pruneEntries(container);
    if (container.format == Format::OffloadBinary || container.format == Format::CudaFatBinary)
      return keeps() ? container.bytes.str() : "";
    std::vector<BundleEntry> entries;
    for (const DeviceImage &entry : container.images)
      if (isHostEntry(entry) || keeps())
        entries.push_back({entry.bundleId.str(), entry.contents});
    if (entries.size() == container.images.size())
      return container.bytes.str();
    std::string bundle = writeBundleEntries(entries, alignmentOf(container));
    if (container.format == Format::Bundle)
      return bundle;
    return compressLike(container, bundle);
  }

  Expected<std::string> pruneContainers(StringRef bytes, bool keepsOffsets) {
    BumpPtrAllocator storage;
    Expected<std::vector<Container>> containers = readContainers(bytes, storage);
    if (!containers)
      return containers.takeError();
    size_t droppedBefore = dropped;
    std::string result;
    for (const Container &container : *containers) {
      Expected<std::string> pruned = pruneContainer(container);
      if (!pruned)
        return pruned.takeError();
      bool isBinary = container.format == Format::OffloadBinary;
      if (!keepsOffsets) {
        result.resize(alignTo(result.size(), isBinary ? offloadBinaryAlignment : bundleAlignment));
      } else if (pruned->size() > container.bytes.size()) {
        return failure("a pruned bundle does not fit in the place of the original");
      } else {
        result.resize(container.bytes.begin() - bytes.begin());
        // A dropped offload binary becomes zeros, which the OpenMP runtime skips.
        if (isBinary || &container != &containers->back()) {
          blankedBytes += container.bytes.size() - pruned->size();
          pruned->resize(container.bytes.size());
        }
      }
      result += *pruned;
    }
    return dropped == droppedBefore ? bytes.str() : result;
  }

  Expected<std::string> pruneSection(const ImageSection &section) {
    if (section.entry)
      return keeps() ? section.contents.str() : "";
    return pruneContainers(section.contents, section.isLoaded);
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
        return failure("section " + section.name + " would grow");
      if (isLinked)
        blankedBytes += room - pruned->size();
      else
        support::endian::write64le(&result[section.sizeField], pruned->size());
      if (section.entry && pruned->empty())
        removed.push_back(section.name);
      pruned->resize(room);
      result.replace(section.contents.begin() - bytes.begin(), room, *pruned);
    }
    if (dropped == droppedBefore)
      return result;
    if (!isLinked)
      return compactObject(result, removed);
    result = shrinkLinkedFile(bytes, std::move(result));
    blankedBytes -= std::min<uint64_t>(blankedBytes, bytes.size() - result.size());
    return result;
  }

  Expected<std::string> pruneBitcode(StringRef bytes) {
    size_t droppedBefore = dropped;
    std::vector<std::string> contents;
    if (Error error = visitModule(bytes, [&](Module &module) -> Error {
          for (const ImageSection &section : findImageSections(module))
            if (Error error = pruneContainers(section.contents, /*keepsOffsets=*/false)
                                  .moveInto(contents.emplace_back()))
              return error;
          return Error::success();
        }))
      return error;
    if (dropped == droppedBefore)
      return bytes.str();
    return replaceImageSections(bytes, contents);
  }

  Error pruneMember(const ArchiveMember &member, BumpPtrAllocator &storage,
                    std::vector<NewArchiveMember> &members) {
    Expected<MemoryBufferRef> file = member.read(storage);
    if (!file)
      return file.takeError();
    StringRef name = file->getBufferIdentifier();
    Expected<std::string> pruned = pruneFile(*file);
    if (!pruned)
      return createFileError(name, pruned.takeError());
    if (pruned->empty() && file->getBufferSize() != 0)
      return Error::success();
    members.emplace_back().Buf = MemoryBuffer::getMemBufferCopy(*pruned, name);
    members.back().MemberName = name;
    return Error::success();
  }

  /// A thin archive becomes an ordinary one, so that the files it names stay untouched.
  Expected<std::string> pruneArchive(MemoryBufferRef file) {
    if (isThinArchive(file.getBuffer())) {
      Expected<std::string> ordinary = flattenThinArchive(file);
      return ordinary ? pruneArchive({*ordinary, ""}) : ordinary.takeError();
    }
    size_t droppedBefore = dropped;
    BumpPtrAllocator storage;
    std::vector<NewArchiveMember> members;
    if (Error error = forEachMember(file, [&](const ArchiveMember &member) {
          return pruneMember(member, storage, members);
        }))
      return error;
    if (dropped == droppedBefore)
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

} // namespace offlink::wrapper
