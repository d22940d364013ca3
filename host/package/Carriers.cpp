#include "host/package/Carriers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/DataExtractor.h"

using namespace llvm;

namespace offlink::host {
namespace {

using Format = Carrier::Format;

constexpr std::pair<StringLiteral, Format> magics[] = {
    {"\x10\xff\x10\xad", Format::OffloadBinary},
    {bundleMagic, Format::Bundle},
    {"CCOB", Format::CompressedBundle},
    {"\x50\xed\x55\xba", Format::CudaFatBinary},
};

std::optional<Format> formatOf(StringRef bytes) {
  for (const auto &[magic, format] : magics)
    if (bytes.starts_with(magic))
      return format;
  return std::nullopt;
}

/// 0 past the end.
uint64_t numberAt(StringRef bytes, uint64_t offset, unsigned size) {
  DataExtractor reader(bytes, true, 8);
  return size == 3 ? reader.getU24(&offset) : reader.getUnsigned(&offset, size);
}

/// Follows the block headers of the frame at `start`, as RFC 8878 lays them out.
uint64_t endOfZstdFrame(StringRef bytes, uint64_t start) {
  uint64_t flags = numberAt(bytes, start + 4, 1);
  bool singleSegment = flags & 0x20, hasChecksum = flags & 4;
  uint64_t sizeBytes = flags >> 6 ? 1 << (flags >> 6) : singleSegment;
  uint64_t dictionaryBytes = (1 << (flags & 3)) / 2;
  uint64_t end = start + 5 + !singleSegment + dictionaryBytes + sizeBytes;
  for (bool isLast = false; !isLast && end < bytes.size();) {
    uint64_t block = numberAt(bytes, end, 3);
    bool repeatsOneByte = (block >> 1 & 3) == 1;
    isLast = block & 1;
    end += 3 + (repeatsOneByte ? 1 : block >> 3);
  }
  return end + (hasChecksum ? 4 : 0);
}

uint64_t compressedBundleSize(StringRef bytes, unsigned version) {
  if (version >= 2)
    return numberAt(bytes, 8, version == 2 ? 4 : 8);
  // Version 1 states no size. zlib ignores what follows its stream, but zstd does not.
  constexpr uint64_t headerSize = 20;
  if (bool isZstd = numberAt(bytes, 6, 2) != 0; isZstd)
    return endOfZstdFrame(bytes, headerSize);
  uint64_t end = bundleAlignment;
  while (end < bytes.size() && !isCarrier(bytes.substr(end)))
    end += bundleAlignment;
  return end;
}

/// A plain bundle ends with its last entry.
StringRef bundleExtent(StringRef bytes, ArrayRef<DeviceImage> entries) {
  const char *end = bytes.begin() + bundleMagic.size() + sizeof(uint64_t);
  for (const DeviceImage &entry : entries)
    end = std::max(end, entry.contents.end());
  return bytes.take_front(end - bytes.begin());
}

Expected<Carrier> readCarrier(StringRef bytes, Format format, BumpPtrAllocator &storage) {
  Carrier carrier{.format = format, .bytes = bytes};
  if (format == Format::CudaFatBinary) {
    carrier.images = {
        {.kind = OffloadKind::Cuda, .triple = "nvptx64-nvidia-cuda", .contents = bytes}};
    return carrier;
  }
  // The readers report a size that is wrong, given enough of the header to see it.
  constexpr uint64_t leastSize = 21;
  if (format == Format::OffloadBinary) {
    carrier.bytes = bytes.take_front(std::max(numberAt(bytes, 8, 8), leastSize));
  } else if (format == Format::CompressedBundle) {
    carrier.version = numberAt(bytes, 4, 2);
    carrier.bytes =
        bytes.take_front(std::max(compressedBundleSize(bytes, carrier.version), leastSize));
  }
  if (Error error = (format == Format::OffloadBinary ? readOffloadBinaries(carrier.bytes)
                                                     : readBundle(carrier.bytes, storage))
                        .moveInto(carrier.images))
    return error;
  if (format == Format::Bundle)
    carrier.bytes = bundleExtent(bytes, carrier.images);
  return carrier;
}

} // namespace

std::string Carrier::formatName() const {
  constexpr StringLiteral names[] = {"offload binary", "bundle", "compressed bundle v", ""};
  return names[static_cast<size_t>(format)].str() + (version != 0 ? std::to_string(version) : "");
}

bool isCarrier(StringRef bytes) { return formatOf(bytes).has_value(); }

bool isCarrierSection(StringRef name) {
  return name == "__nv_relfatbin" ||
         any_of(std::array{OffloadKind::OpenMP, OffloadKind::Hip, OffloadKind::Cuda},
                [&](OffloadKind kind) { return name.contains(fatBinarySection(kind)); });
}

bool isHostEntry(const DeviceImage &entry) { return entry.bundleId.starts_with("host-"); }

Expected<std::vector<Carrier>> readCarriers(StringRef bytes, BumpPtrAllocator &storage) {
  std::vector<Carrier> carriers;
  for (bytes = bytes.ltrim('\0'); !bytes.empty(); bytes = bytes.ltrim('\0')) {
    std::optional<Format> format = formatOf(bytes);
    if (!format)
      return createStringError("damaged device code: expected a bundle or an offload binary");
    Expected<Carrier> carrier = readCarrier(bytes, *format, storage);
    if (!carrier)
      return carrier.takeError();
    bytes = bytes.drop_front(carrier->bytes.size());
    carriers.push_back(std::move(*carrier));
  }
  return carriers;
}

} // namespace offlink::host
