#include "common/format/OffloadBinary.h"

#include "common/Errors.h"
#include "common/LlvmRelease.h"
#include "common/format/Numbers.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/OffloadBinary.h"

#include <cstring>

using namespace llvm;
using object::OffloadBinary;

namespace offlink {
namespace {

// We use LLVM's record types and its writer, but not its reader: OffloadBinary::create needs
// aligned bytes, which archive members are not, and does not check the string offsets.

template <class Record> std::optional<Record> recordAt(StringRef binary, uint64_t offset) {
  if (binary.substr(offset).size() < sizeof(Record))
    return std::nullopt;
  Record record;
  std::memcpy(&record, binary.data() + offset, sizeof(Record));
  return record;
}

Error damaged(const Twine &what) { return failure("damaged offload binary: " + what); }

Error readStrings(StringRef binary, const OffloadBinary::Entry &entry, DeviceImage &image) {
  constexpr uint64_t mostStrings = 1024;
  if (entry.NumStrings > mostStrings || entry.StringOffset > binary.size())
    return damaged("its string table is out of bounds");
  for (uint64_t i = 0; i < entry.NumStrings; ++i) {
    using Pair = OffloadBinary::StringEntry;
    std::optional<Pair> pair = recordAt<Pair>(binary, entry.StringOffset + i * sizeof(Pair));
    if (!pair || pair->KeyOffset >= binary.size() || pair->ValueOffset >= binary.size())
      return damaged("a string is out of bounds");
    StringRef key = binary.substr(pair->KeyOffset).split('\0').first;
    StringRef value = binary.substr(pair->ValueOffset).split('\0').first;
    if (key == "triple")
      image.triple = value;
    else if (key == "arch" && value != "generic")
      image.arch = value;
    else if (key == "feature")
      image.features = value;
  }
  return image.triple.empty() ? damaged("it names no target") : Error::success();
}

/// Reads the first offload binary of `bytes`, and drops it from them.
Expected<DeviceImage> takeOffloadBinary(StringRef &bytes) {
  auto header = recordAt<OffloadBinary::Header>(bytes, 0);
  if (!header || identify_magic(bytes) != file_magic::offload_binary)
    return damaged("bad header");
  if (header->Version != OffloadBinary::Version)
    return failure("offload binary of version " + Twine(header->Version) +
                   ": it is damaged, or from a newer LLVM release");
  if (header->Size < sizeof(*header) || header->Size > bytes.size())
    return damaged("it is cut short");
  StringRef binary = bytes.take_front(header->Size);
  bytes = bytes.drop_front(header->Size);

  auto entry = recordAt<OffloadBinary::Entry>(binary, header->EntryOffset);
  if (!entry || binary.substr(entry->ImageOffset).size() < entry->ImageSize)
    return damaged("its image is out of bounds");
  DeviceImage image{.kind = release::decodeKind(entry->TheOffloadKind),
                    .contents = binary.substr(entry->ImageOffset, entry->ImageSize)};
  if (image.kind == OffloadKind::None && entry->TheOffloadKind != object::OFK_None)
    return failure("offload binary of kind " + Twine(entry->TheOffloadKind) +
                   ": only OpenMP, HIP and CUDA are supported");
  if (Error error = readStrings(binary, *entry, image))
    return error;
  return image;
}

} // namespace

uint64_t statedOffloadBinarySize(StringRef bytes) {
  return readLittleEndian(bytes, offsetof(OffloadBinary::Header, Size), sizeof(uint64_t));
}

Expected<std::vector<DeviceImage>> readOffloadBinaries(StringRef bytes) {
  std::vector<DeviceImage> images;
  // "ld -r" may pad between the sections that it joins.
  for (; !bytes.empty(); bytes = bytes.ltrim('\0')) {
    Expected<DeviceImage> image = takeOffloadBinary(bytes);
    if (!image)
      return image.takeError();
    images.push_back(*image);
  }
  return images;
}

std::string writeOffloadBinary(const DeviceImage &image) {
  OffloadBinary::OffloadingImage description{};
  bool isBitcode = identify_magic(image.contents) == file_magic::bitcode;
  description.TheImageKind = isBitcode ? object::IMG_Bitcode : object::IMG_Object;
  description.TheOffloadKind = object::getOffloadKind(kindName(image.kind));
  description.StringData["triple"] = image.triple;
  description.StringData["arch"] = image.arch;
  description.Image = MemoryBuffer::getMemBuffer(image.contents, "", false);
  return std::string(OffloadBinary::write(description));
}

} // namespace offlink
