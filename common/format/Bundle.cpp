// A bundle is the magic, a count, and for each entry its offset, size, ID length and ID.
//
// Clang's OffloadBundler works on files and needs libclang-cpp, which would add a third to the
// start-up time of every link. LLVM's own OffloadBundle.h is not in 19, and cannot write a bundle.
#include "common/format/Bundle.h"

#include "common/LlvmRelease.h"
#include "common/format/CompressedBundle.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"

using namespace llvm;

namespace offlink {

DeviceImage describeBundleEntry(StringRef id, StringRef contents) {
  auto [kind, target] = id.split('-');
  DeviceImage image{.kind = parseKindName(kind), .triple = target, .contents = contents};
  image.bundleId = id;
  // The triple has three or four parts, and a processor's name may hold dashes too.
  for (StringRef prefix : {amdProcessorPrefix, nvidiaProcessorPrefix, spirvProcessor}) {
    if (size_t at = target.find(("-" + prefix).str()); at != StringRef::npos) {
      image.triple = target.take_front(at);
      image.arch = target.drop_front(at + 1);
    }
  }
  image.triple = image.triple.rtrim('-');
  return image;
}

bool isHostEntry(const DeviceImage &entry) { return entry.bundleId.starts_with("host-"); }

Expected<std::vector<DeviceImage>> readBundle(StringRef bytes, BumpPtrAllocator &storage) {
  if (bytes.starts_with(compressedBundleMagic))
    if (Error error = decompressBundle(bytes, storage).moveInto(bytes))
      return error;
  if (!bytes.starts_with(bundleMagic))
    return damagedBundle("bad header");

  DataExtractor reader = release::littleEndianReader(bytes);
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
    entries.push_back({image.bundleId.empty()
                           ? (kindName(image.kind) + "-" + image.triple + "--" + image.arch).str()
                           : image.bundleId.str(),
                       image.contents});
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

} // namespace offlink
