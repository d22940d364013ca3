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

// We use LLVM's writer, but not its reader: OffloadBinary::create needs aligned bytes, which
// archive members are not, and does not check the string offsets.

/// In version 1 there is one entry, and `entries` is its size. Version 2 counts them.
struct Header {
  uint32_t magic, version;
  uint64_t size, entryOffset, entries;
};

/// Version 2 adds the size of the value.
struct StringPair {
  uint64_t keyOffset, valueOffset;
};

template <class Record> std::optional<Record> recordAt(StringRef binary, uint64_t offset) {
  if (binary.substr(offset).size() < sizeof(Record))
    return std::nullopt;
  Record record;
  std::memcpy(&record, binary.data() + offset, sizeof(Record));
  return record;
}

Error damaged(const Twine &what) { return failure("damaged offload binary: " + what); }

Error readStrings(StringRef binary, unsigned version, const OffloadBinary::Entry &entry,
                  DeviceImage &image) {
  constexpr uint64_t mostStrings = 1024;
  if (entry.NumStrings > mostStrings || entry.StringOffset > binary.size())
    return damaged("its string table is out of bounds");
  for (uint64_t i = 0; i < entry.NumStrings; ++i) {
    uint64_t pairBytes = sizeof(StringPair) + (version == 1 ? 0 : sizeof(uint64_t));
    auto pair = recordAt<StringPair>(binary, entry.StringOffset + i * pairBytes);
    if (!pair || pair->keyOffset >= binary.size() || pair->valueOffset >= binary.size())
      return damaged("a string is out of bounds");
    StringRef key = binary.substr(pair->keyOffset).split('\0').first;
    StringRef value = binary.substr(pair->valueOffset).split('\0').first;
    if (key == "triple")
      image.triple = value;
    else if (key == "arch" && value != "generic")
      image.arch = value;
    else if (key == "feature")
      image.features = value;
  }
  return Error::success();
}

Expected<DeviceImage> readEntry(StringRef binary, unsigned version, uint64_t offset) {
  auto entry = recordAt<OffloadBinary::Entry>(binary, offset);
  if (!entry || binary.substr(entry->ImageOffset).size() < entry->ImageSize)
    return damaged("its image is out of bounds");
  DeviceImage image{.kind = release::decodeKind(entry->TheOffloadKind),
                    .contents = binary.substr(entry->ImageOffset, entry->ImageSize)};
  if (image.kind == OffloadKind::None && entry->TheOffloadKind != object::OFK_None)
    return failure("offload binary of kind " + Twine(entry->TheOffloadKind) +
                   ": only OpenMP, HIP and CUDA are supported");
  if (Error error = readStrings(binary, version, *entry, image))
    return error;
  return image;
}

/// Reads the first offload binary of `bytes`, and drops it from them.
Error takeOffloadBinary(StringRef &bytes, std::vector<DeviceImage> &images) {
  auto header = recordAt<Header>(bytes, 0);
  if (!header || identify_magic(bytes) != file_magic::offload_binary)
    return damaged("bad header");
  if (header->version != 1 && header->version != 2)
    return failure("offload binary of version " + Twine(header->version) +
                   ": it is damaged, or from a newer LLVM release");
  if (header->size < sizeof(*header) || header->size > bytes.size())
    return damaged("it is cut short");
  StringRef binary = bytes.take_front(header->size);
  bytes = bytes.drop_front(header->size);

  for (uint64_t number = 0; number < (header->version == 1 ? 1 : header->entries); ++number)
    if (Error error = readEntry(binary, header->version,
                                header->entryOffset + number * sizeof(OffloadBinary::Entry))
                          .moveInto(images.emplace_back()))
      return error;
  return Error::success();
}

} // namespace

uint64_t statedOffloadBinarySize(StringRef bytes) {
  return readLittleEndian(bytes, offsetof(Header, size), sizeof(uint64_t));
}

Expected<std::vector<DeviceImage>> readOffloadBinaries(StringRef bytes) {
  std::vector<DeviceImage> images;
  // "ld -r" may pad between the sections that it joins.
  for (; !bytes.empty(); bytes = bytes.ltrim('\0'))
    if (Error error = takeOffloadBinary(bytes, images))
      return error;
  return images;
}

std::string writeOffloadBinary(const DeviceImage &image) {
  OffloadBinary::OffloadingImage description{};
  bool isBitcode = identify_magic(image.contents) == file_magic::bitcode;
  description.TheImageKind = isBitcode ? object::IMG_Bitcode : object::IMG_Object;
  description.TheOffloadKind = object::getOffloadKind(kindName(image.kind));
  description.StringData["triple"] = image.triple;
  description.StringData["arch"] = image.arch;
  if (!image.features.empty())
    description.StringData["feature"] = image.features;
  description.Image = MemoryBuffer::getMemBuffer(image.contents, "", false);
  return std::string(OffloadBinary::write(description));
}

} // namespace offlink
