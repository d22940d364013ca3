#include "runtime-stubs/hip/Bundle.h"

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

/// How many features an entry such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-` asks for, if the
/// target can run it. A feature that it does not name may be on or off.
std::optional<size_t> matchEntry(StringRef id, const Target &target) {
  auto [kind, rest] = id.split('-');
  if ((kind != "hip" && kind != "hipv4") || !rest.consume_front("amdgcn-amd-amdhsa-"))
    return std::nullopt;
  SmallVector<StringRef> wanted, offered;
  rest.substr(rest.find("gfx")).split(wanted, ':');
  std::string targetId = target.id();
  StringRef(targetId).split(offered, ':');
  if (!all_of(wanted, [&](StringRef part) { return is_contained(offered, part); }))
    return std::nullopt;
  return wanted.size() - 1;
}

Expected<std::string> extractFromPlain(StringRef bundle, const Target &target) {
  if (!bundle.starts_with(plainMagic))
    return damaged("it is not an offload bundle");
  Reader reader(bundle, plainMagic);
  std::vector<StringRef> ids;
  std::optional<size_t> bestMatch;
  StringRef best;
  for (uint64_t left = reader.getU64(reader.at); left > 0 && reader.at; --left) {
    uint64_t offset = reader.getU64(reader.at), size = reader.getU64(reader.at);
    ids.push_back(reader.getBytes(reader.at, reader.getU64(reader.at)));
    if (std::optional<size_t> match = matchEntry(ids.back(), target); match > bestMatch) {
      bestMatch = match;
      best = bundle.substr(offset, size);
    }
  }
  if (Error error = reader.at.takeError())
    return damaged(toString(std::move(error)));
  if (!bestMatch)
    return createStringError("the fat binary has no code object for " + target.id() +
                             " (HSA_XNACK=1 selects xnack+); it holds " + join(ids, ", "));
  return best.str();
}

Expected<std::string> extractFromCompressed(StringRef file, const Target &target) {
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
  SmallVector<uint8_t, 0> plain;
  if (Error error =
          compression::decompress(format, arrayRefFromStringRef(packed), plain, plainSize))
    return damaged(toString(std::move(error)));
  if (MD5::hash(plain).low() != hash)
    return damaged("its contents do not match its hash");
  return extractFromPlain(toStringRef(plain), target);
}

} // namespace

Expected<std::string> extractCodeObject(StringRef file, const Target &target) {
  if (file.starts_with("\177ELF") && file.size() >= 64)
    return file.take_front(Image::measure(file.begin())).str();
  if (file.starts_with(compressedMagic))
    return extractFromCompressed(file, target);
  return extractFromPlain(file, target);
}

} // namespace offlink::stubs
