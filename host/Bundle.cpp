// A bundle is the magic, a count, and for each entry its offset, size, ID length and ID. A
// compressed one is "CCOB", version, method, total size (from version 2), raw size, a hash and the
// stream; the sizes have 32 bits until version 3. Clang's OffloadBundler works on files, and
// loading libclang-cpp for it would add a third to the start-up time.
#include "host/Bundle.h"

#include "common/LlvmRelease.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/MD5.h"

using namespace llvm;

namespace offlink::host {
namespace {

constexpr StringLiteral compressedMagic = "CCOB";
constexpr uint16_t zlibMethod = 0, zstdMethod = 1;

Error damagedBundle(const Twine &what) {
  return createStringError("damaged offload bundle: " + what);
}

Expected<StringRef> decompressBundle(StringRef bytes, BumpPtrAllocator &storage) {
  DataExtractor reader(bytes, true, 8);
  DataExtractor::Cursor cursor(compressedMagic.size());
  uint16_t version = reader.getU16(cursor);
  uint16_t method = reader.getU16(cursor);
  unsigned width = version >= 3 ? 8 : 4;
  uint64_t totalSize = version >= 2 ? reader.getUnsigned(cursor, width) : bytes.size();
  size_t rawSize = reader.getUnsigned(cursor, width);
  reader.skip(cursor, sizeof(uint64_t));
  if (!cursor)
    return damagedBundle(toString(cursor.takeError()));
  if (version > 3 || method > zstdMethod)
    return damagedBundle("unknown compression format");
  StringRef stream = bytes.slice(cursor.tell(), totalSize);
  // Neither method packs tighter than this, even for zeros.
  constexpr uint64_t greatestRatio = 1 << 15, greatestSize = uint64_t(16) << 30;
  if (totalSize > bytes.size() || rawSize > std::min(stream.size() * greatestRatio, greatestSize))
    return damagedBundle("its sizes are impossible, or above 16 GiB");

  auto *raw = storage.Allocate<uint8_t>(rawSize);
  ArrayRef<uint8_t> input = arrayRefFromStringRef(stream);
  if (Error error = method == zlibMethod ? compression::zlib::decompress(input, raw, rawSize)
                                         : compression::zstd::decompress(input, raw, rawSize))
    return damagedBundle(toString(std::move(error)));
  return toStringRef(ArrayRef(raw, rawSize));
}

} // namespace

DeviceImage describeBundleEntry(StringRef id, StringRef contents) {
  auto [kind, target] = id.split('-');
  DeviceImage image{.kind = parseKindName(kind), .triple = target, .contents = contents};
  image.bundleId = id;
  // The triple has three or four parts, and a processor's name may hold dashes too.
  for (StringRef start : {"-gfx", "-sm_", "-amdgcnspirv"}) {
    if (size_t at = target.find(start); at != StringRef::npos) {
      image.triple = target.take_front(at);
      image.arch = target.drop_front(at + 1);
    }
  }
  image.triple = image.triple.rtrim('-');
  return image;
}

Expected<std::vector<DeviceImage>> readBundle(StringRef bytes, BumpPtrAllocator &storage) {
  if (bytes.starts_with(compressedMagic))
    if (Error error = decompressBundle(bytes, storage).moveInto(bytes))
      return error;
  if (!bytes.starts_with(bundleMagic))
    return damagedBundle("bad header");

  DataExtractor reader(bytes, true, 8);
  DataExtractor::Cursor cursor(bundleMagic.size());
  std::vector<DeviceImage> images;
  for (uint64_t left = reader.getU64(cursor); cursor && left > 0; --left) {
    uint64_t offset = reader.getU64(cursor);
    uint64_t size = reader.getU64(cursor);
    StringRef id = reader.getBytes(cursor, reader.getU64(cursor));
    if (cursor && bytes.substr(offset).size() < size)
      return damagedBundle("an entry is out of bounds");
    images.push_back(describeBundleEntry(id, bytes.substr(offset, size)));
  }
  if (!cursor)
    return damagedBundle(toString(cursor.takeError()));
  return images;
}

std::string writeBundle(ArrayRef<DeviceImage> images) {
  std::vector<BundleEntry> entries = {{release::hostBundleId.str(), ""}};
  for (const DeviceImage &image : images)
    entries.push_back(
        {(kindName(image.kind) + "-" + image.triple + "--" + image.arch).str(), image.contents});
  return writeBundleEntries(entries, bundleAlignment);
}

std::string writeBundleEntries(ArrayRef<BundleEntry> entries, uint64_t alignment) {
  uint64_t end = bundleMagic.size() + sizeof(uint64_t);
  for (const auto &[id, contents] : entries)
    end += 3 * sizeof(uint64_t) + id.size();

  std::string bundle;
  raw_string_ostream stream(bundle);
  support::endian::Writer writer(stream, endianness::little);
  stream << bundleMagic;
  writer.write<uint64_t>(entries.size());
  for (const auto &[id, contents] : entries) {
    uint64_t offset = alignTo(end, alignment);
    writer.write<uint64_t>({offset, contents.size(), id.size()});
    stream << id;
    end = offset + contents.size();
  }
  bundle.reserve(end);
  for (const auto &[id, contents] : entries) {
    bundle.resize(alignTo(bundle.size(), alignment));
    bundle += contents;
  }
  return bundle;
}

Expected<std::string> compressBundle(StringRef bundle, const BundleCompression &how) {
  bool fitsVersion2 = isUInt<32>(bundle.size());
  unsigned version =
      how.formatVersion.value_or(fitsVersion2 ? release::compressedBundleVersion : 3);
  if (version != 3 && !(version == 2 && fitsVersion2))
    return createStringError("cannot write a compressed bundle of " + Twine(bundle.size()) +
                             " bytes in format version " + Twine(version));
  SmallVector<uint8_t, 0> packed;
  // Long-distance matching finds the code that the images of similar processors share.
  compression::zstd::compress(arrayRefFromStringRef(bundle), packed, how.level, true);

  std::string result;
  raw_string_ostream stream(result);
  support::endian::Writer writer(stream, endianness::little);
  stream << compressedMagic;
  writer.write<uint16_t>({static_cast<uint16_t>(version), zstdMethod});
  if (version == 2)
    writer.write<uint32_t>(
        {static_cast<uint32_t>(24 + packed.size()), static_cast<uint32_t>(bundle.size())});
  else
    writer.write<uint64_t>({32 + packed.size(), bundle.size()});
  writer.write<uint64_t>(MD5Hash(bundle));
  stream << toStringRef(packed);
  return result;
}

} // namespace offlink::host
