#include "wrapper/tools/Label.h"
#include "common/Files.h"
#include "wrapper/report/Format.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

constexpr StringLiteral extension = ".label";

std::string checksumOf(const DeviceImage &image) { return utohexstr(xxh3_64bits(image.contents)); }

} // namespace

std::string labelPathOf(StringRef imagePath) {
  StringRef name = sys::path::filename(imagePath);
  return (imagePath.drop_back(name.size()) + "." + name + extension).str();
}

bool isLabelPath(StringRef path) {
  return sys::path::filename(path).starts_with(".") && path.ends_with(extension);
}

std::string writeLabel(const ListedImage &listed, unsigned repeat) {
  const DeviceImage &image = listed.found.image;
  json::Object label{{"checksum", checksumOf(image)},
                     {"kind", image.kind == OffloadKind::None ? "" : kindName(image.kind)},
                     {"triple", jsonText(listed.target.triple.str())},
                     {"arch", jsonText(listed.target.arch())},
                     {"features", jsonText(image.features)},
                     {"bundleId", jsonText(image.bundleId)},
                     {"repeat", repeat}};
  return formatv("{0}\n", json::Value(std::move(label)));
}

unsigned applyLabel(Inventory &file) {
  constexpr size_t longestLabel = 4096;
  auto text = expectedToOptional(readFile(labelPathOf(file.path)));
  if (!text || (*text)->getBufferSize() > longestLabel || file.images.size() != 1)
    return 0;
  std::optional<json::Value> value = expectedToOptional(json::parse((*text)->getBuffer()));
  const json::Object *label = value ? value->getAsObject() : nullptr;
  DeviceImage &image = file.images.front().found.image;
  if (!label || label->getString("checksum") != checksumOf(image))
    return 0;
  auto field = [&](StringRef key) { return label->getString(key).value_or("").copy(file.storage); };
  image = {parseKindName(field("kind")),
           field("triple"),
           field("arch"),
           field("features"),
           image.contents,
           field("bundleId")};
  file.images.front().target = image.target();
  return label->getInteger("repeat").value_or(0);
}

} // namespace offlink::wrapper
