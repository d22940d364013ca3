// The header is the magic, version, method, total size (from version 2), raw size and a hash. The
// compressed stream follows. LLVM's CompressedOffloadBundle is not in 19.
#include "common/format/CompressedBundle.h"

#include "common/LlvmRelease.h"
#include "common/format/Numbers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace offlink {
namespace {

constexpr uint16_t zlibMethod = 0, zstdMethod = 1;
constexpr uint64_t versionOffset = 4, methodOffset = 6, totalSizeOffset = 8;

constexpr unsigned sizeWidth(unsigned version) { return version >= 3 ? 8 : 4; }

constexpr uint64_t headerSize(unsigned version) {
  unsigned sizes = version >= 2 ? 2 : 1;
  return totalSizeOffset + sizes * sizeWidth(version) + sizeof(uint64_t);
}

struct ZstdFrame {
  uint64_t end;
  /// The most that its blocks can hold.
  uint64_t room;
};

/// Follows the block headers of the frame at `start`, as RFC 8878 lays them out.
ZstdFrame followZstdFrame(StringRef bytes, uint64_t start) {
  uint64_t flags = readLittleEndian(bytes, start + 4, 1);
  bool singleSegment = flags & 0x20, hasChecksum = flags & 4;
  uint64_t sizeBytes = flags >> 6 ? 1 << (flags >> 6) : singleSegment;
  uint64_t dictionaryBytes = (1 << (flags & 3)) / 2;
  uint64_t end = start + 5 + !singleSegment + dictionaryBytes + sizeBytes;
  uint64_t room = 0;
  for (bool isLast = false; !isLast && end < bytes.size();) {
    uint64_t block = readLittleEndian(bytes, end, 3);
    bool repeatsOneByte = (block >> 1 & 3) == 1, isCompressed = (block >> 1 & 3) == 2;
    constexpr uint64_t largestBlock = 128 << 10;
    room += isCompressed ? largestBlock : std::min(block >> 3, largestBlock);
    isLast = block & 1;
    end += 3 + (repeatsOneByte ? 1 : block >> 3);
  }
  return {end + (hasChecksum ? 4 : 0), room};
}

} // namespace

unsigned compressedBundleFormatVersion(StringRef bytes) {
  return readLittleEndian(bytes, versionOffset, sizeof(uint16_t));
}

std::optional<uint64_t> compressedBundleSize(StringRef bytes) {
  unsigned version = compressedBundleFormatVersion(bytes);
  if (version >= 2)
    return readLittleEndian(bytes, totalSizeOffset, sizeWidth(version));
  // zlib ignores what follows its stream, but zstd must be given the exact end.
  if (readLittleEndian(bytes, methodOffset, sizeof(uint16_t)) == zlibMethod)
    return std::nullopt;
  return followZstdFrame(bytes, headerSize(version)).end;
}

Expected<StringRef> decompressBundle(StringRef bytes, BumpPtrAllocator &storage) {
  DataExtractor reader = release::littleEndianReader(bytes);
  DataExtractor::Cursor cursor(versionOffset);
  uint16_t version = reader.getU16(cursor);
  uint16_t method = reader.getU16(cursor);
  unsigned width = sizeWidth(version);
  uint64_t totalSize = version >= 2 ? reader.getUnsigned(cursor, width) : bytes.size();
  size_t rawSize = reader.getUnsigned(cursor, width);
  reader.skip(cursor, sizeof(uint64_t));
  if (!cursor)
    return damagedBundle(toString(cursor.takeError()));
  if (version > 3 || method > zstdMethod)
    return damagedBundle("unknown compression format");
  StringRef stream = bytes.slice(cursor.tell(), totalSize);
  // zlib packs no tighter than this, even for zeros.
  constexpr uint64_t zlibRatio = 1032, greatestSize = uint64_t(16) << 30;
  uint64_t room =
      method == zlibMethod ? stream.size() * zlibRatio : followZstdFrame(stream, 0).room;
  if (totalSize > bytes.size() || rawSize > std::min(room, greatestSize))
    return damagedBundle("its sizes are impossible, or above 16 GiB");

  // The allocator would end the process instead.
  if (!WritableMemoryBuffer::getNewUninitMemBuffer(rawSize))
    return failure("there is no memory for the " + Twine(rawSize) +
                   " bytes that its bundle claims");

  auto *raw = storage.Allocate<uint8_t>(rawSize);
  ArrayRef<uint8_t> input = arrayRefFromStringRef(stream);
  if (Error error = method == zlibMethod ? compression::zlib::decompress(input, raw, rawSize)
                                         : compression::zstd::decompress(input, raw, rawSize))
    return damagedBundle(toString(std::move(error)));
  return toStringRef(ArrayRef(raw, rawSize));
}

Expected<std::string> compressBundle(StringRef bundle, const BundleCompression &how) {
  bool fitsVersion2 = isUInt<32>(bundle.size());
  // HIP 6 aborts on version 3.
  unsigned version = how.formatVersion.value_or(fitsVersion2 ? 2 : 3);
  if (version != 3 && !(version == 2 && fitsVersion2))
    return failure("cannot write a compressed bundle of " + Twine(bundle.size()) +
                   " bytes in format version " + Twine(version));
  SmallVector<uint8_t, 0> packed;
  // Long-distance matching finds the code that the images of similar processors share.
  compression::zstd::compress(arrayRefFromStringRef(bundle), packed, how.level, true);

  std::string result;
  raw_string_ostream stream(result);
  support::endian::Writer writer(stream, endianness::little);
  stream << compressedBundleMagic;
  writer.write<uint16_t>({static_cast<uint16_t>(version), zstdMethod});
  if (version == 2)
    writer.write<uint32_t>({static_cast<uint32_t>(headerSize(2) + packed.size()),
                            static_cast<uint32_t>(bundle.size())});
  else
    writer.write<uint64_t>({headerSize(3) + packed.size(), bundle.size()});
  writer.write<uint64_t>(MD5Hash(bundle));
  stream << toStringRef(packed);
  return result;
}

void downgradeToVersion1(std::string &compressed) {
  compressed.erase(totalSizeOffset, sizeWidth(2));
  support::endian::write16le(&compressed[versionOffset], 1);
}

} // namespace offlink
