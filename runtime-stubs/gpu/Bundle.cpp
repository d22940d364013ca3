#include "runtime-stubs/gpu/Bundle.h"

#include "LlvmFeatures.h"
#include "runtime-stubs/gpu/Image.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/MD5.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

constexpr StringLiteral plainMagic = "__CLANG_OFFLOAD_BUNDLE__", compressedMagic = "CCOB";

DataExtractor littleEndian(StringRef file) {
#if OFFLINK_EXTRACTOR_ADDRESS_SIZE
  return {file, /*IsLittleEndian=*/true, /*AddressSize=*/8};
#else
  return {file, /*IsLittleEndian=*/true};
#endif
}

struct Reader : DataExtractor {
  Reader(StringRef file, StringRef magic) : DataExtractor(littleEndian(file)), at(magic.size()) {}

  Cursor at;
};

Error damaged(const Twine &cause) {
  return createStringError("the fat binary is damaged: " + cause);
}

struct Entry {
  StringRef id, contents;

  /// From an id such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`. Nothing if it is not HIP's for
  /// AMD.
  std::optional<TargetId> target() const {
    auto [kind, rest] = id.split('-');
    if ((kind != "hip" && kind != "hipv4") || !rest.consume_front("amdgcn-amd-amdhsa-"))
      return std::nullopt;
    return TargetId::parse(rest.substr(rest.find("gfx")));
  }
};

/// The processor's own code is better than its family's, and each feature named is better than
/// none.
unsigned preferenceFor(const TargetId &id) {
  return (id.isGeneric() ? 1 : 4) + id.sramEcc.has_value() + id.xnack.has_value();
}

std::vector<TargetId> targetsOf(ArrayRef<Entry> entries) {
  std::vector<TargetId> ids;
  for (const Entry &entry : entries)
    if (std::optional<TargetId> id = entry.target())
      ids.push_back(*id);
  return ids;
}

Expected<std::vector<Entry>> readPlain(StringRef bundle) {
  if (!bundle.starts_with(plainMagic))
    return damaged("it is not an offload bundle");
  Reader reader(bundle, plainMagic);
  std::vector<Entry> entries;
  for (uint64_t left = reader.getU64(reader.at); left > 0 && reader.at; --left) {
    uint64_t offset = reader.getU64(reader.at), size = reader.getU64(reader.at);
    entries.push_back(
        {reader.getBytes(reader.at, reader.getU64(reader.at)), bundle.substr(offset, size)});
  }
  if (Error error = reader.at.takeError())
    return damaged(toString(std::move(error)));
  return entries;
}

/// If the bundle is compressed, the entries point into `plain`.
Expected<std::vector<Entry>> readBundle(StringRef file, SmallVectorImpl<uint8_t> &plain) {
  if (!file.starts_with(compressedMagic))
    return readPlain(file);
  Reader reader(file, compressedMagic);
  unsigned version = reader.getU16(reader.at), method = reader.getU16(reader.at);
  if (reader.at && version != 2)
    return createStringError("the fat binary is compressed in format version " + Twine(version) +
                             ", which HIP 6.3 cannot read; set COMPRESSED_BUNDLE_FORMAT_VERSION=2 "
                             "when building it");
  uint64_t totalSize = reader.getU32(reader.at), plainSize = reader.getU32(reader.at);
  uint64_t hash = reader.getU64(reader.at);
  StringRef packed = reader.getBytes(reader.at, totalSize - reader.at.tell());
  if (Error error = reader.at.takeError())
    return damaged(toString(std::move(error)));
  if (method > 1 || plainSize > Memory::capacity)
    return damaged("its compression header has an impossible method or size");

  auto format = method == 0 ? compression::Format::Zlib : compression::Format::Zstd;
  if (const char *reason = compression::getReasonIfUnsupported(format))
    return createStringError(reason);
  if (Error error =
          compression::decompress(format, arrayRefFromStringRef(packed), plain, plainSize))
    return damaged(toString(std::move(error)));
  if (MD5::hash(plain).low() != hash)
    return damaged("its contents do not match its hash");
  return readPlain(toStringRef(plain));
}

} // namespace

Expected<std::string> extractCodeObject(StringRef file, const Target &target) {
  if (file.starts_with("\177ELF") && file.size() >= 64)
    return file.take_front(Image::measure(file.begin())).str();
  SmallVector<uint8_t, 0> plain;
  Expected<std::vector<Entry>> entries = readBundle(file, plain);
  if (!entries)
    return entries.takeError();
  std::vector<TargetId> offered = targetsOf(*entries);
  target.settle(offered);
  unsigned bestPreference = 0;
  StringRef best;
  for (const Entry &entry : *entries)
    if (std::optional<TargetId> id = entry.target();
        id && target.runs(*id) && preferenceFor(*id) > bestPreference) {
      bestPreference = preferenceFor(*id);
      best = entry.contents;
    }
  if (bestPreference > 0)
    return best.str();
  return createStringError(
      "the fat binary has no code object for " + target.explainMismatch(offered) + "; it holds " +
      join(map_range(*entries, [](const Entry &entry) { return entry.id; }), ", "));
}

std::vector<TargetId> listTargets(StringRef file) {
  SmallVector<uint8_t, 0> plain;
  return targetsOf(expectedToOptional(readBundle(file, plain)).value_or(std::vector<Entry>()));
}

} // namespace offlink::stubs
