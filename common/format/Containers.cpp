#include "common/format/Containers.h"

#include "common/Errors.h"
#include "common/format/CompressedBundle.h"
#include "common/format/OffloadBinary.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace offlink {
namespace {

using Format = Container::Format;

constexpr std::pair<StringLiteral, Format> magics[] = {
    {offloadBinaryMagic, Format::OffloadBinary},
    {bundleMagic, Format::Bundle},
    {compressedBundleMagic, Format::CompressedBundle},
    {"\x50\xed\x55\xba", Format::CudaFatBinary},
};

std::optional<Format> formatOf(StringRef bytes) {
  for (const auto &[magic, format] : magics)
    if (bytes.starts_with(magic))
      return format;
  return std::nullopt;
}

/// A compressed bundle that does not know its size reaches to the next container.
uint64_t compressedExtent(StringRef bytes) {
  if (std::optional<uint64_t> size = compressedBundleSize(bytes))
    return *size;
  uint64_t end = bundleAlignment;
  while (end < bytes.size() && !isContainer(bytes.substr(end)))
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

Expected<Container> readContainer(StringRef bytes, Format format, BumpPtrAllocator &storage) {
  Container container{.format = format, .bytes = bytes};
  if (format == Format::CudaFatBinary) {
    container.images = {{.kind = OffloadKind::Cuda, .triple = nvptxTriple, .contents = bytes}};
    return container;
  }
  // If the stated size is too small, keep enough of the header for the reader to report that.
  constexpr uint64_t leastSize = 21;
  if (format == Format::OffloadBinary) {
    container.bytes = bytes.take_front(std::max(statedOffloadBinarySize(bytes), leastSize));
  } else if (format == Format::CompressedBundle) {
    container.version = compressedBundleFormatVersion(bytes);
    container.bytes = bytes.take_front(std::max(compressedExtent(bytes), leastSize));
  }
  if (Error error = (format == Format::OffloadBinary ? readOffloadBinaries(container.bytes)
                                                     : readBundle(container.bytes, storage))
                        .moveInto(container.images))
    return error;
  if (format == Format::Bundle)
    container.bytes = bundleExtent(bytes, container.images);
  return container;
}

} // namespace

std::string Container::formatName() const {
  constexpr StringLiteral names[] = {"offload binary", "bundle", "compressed bundle v", ""};
  return names[static_cast<size_t>(format)].str() + (version != 0 ? std::to_string(version) : "");
}

bool isContainer(StringRef bytes) { return formatOf(bytes).has_value(); }

Expected<std::vector<Container>> readContainers(StringRef bytes, BumpPtrAllocator &storage) {
  std::vector<Container> containers;
  for (bytes = bytes.ltrim('\0'); !bytes.empty(); bytes = bytes.ltrim('\0')) {
    std::optional<Format> format = formatOf(bytes);
    if (!format)
      return failure("damaged device code: expected a bundle or an offload binary");
    Expected<Container> container = readContainer(bytes, *format, storage);
    if (!container)
      return container.takeError();
    bytes = bytes.drop_front(container->bytes.size());
    containers.push_back(std::move(*container));
  }
  return containers;
}

} // namespace offlink
