#include "wrapper/tools/Baseline.h"

#include "common/Errors.h"
#include "common/abi/KernelName.h"
#include "wrapper/report/Format.h"
#include "wrapper/report/KernelJson.h"
#include "wrapper/tools/Folders.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

/// LLVM's parser recurses for each level.
constexpr unsigned deepestNesting = 64;

void writeTarget(json::OStream &json, const BuildTarget &target) {
  json.attribute("target", jsonText(target.target.name()));
  json.attribute("triple", jsonText(target.target.triple.str()));
  if (target.kernels.empty())
    return json.attribute("kernels", nullptr);
  json.attributeArray("kernels", [&] {
    for (auto [original, holders] : zip(target.kernels, target.holders)) {
      KernelDescription kernel = original;
      kernel.name = KernelName(original.name).withoutUnit();
      json::Array files(map_range(holders, jsonText));
      json.rawValue([&](raw_ostream &out) {
        json::OStream line(out);
        line.object([&] {
          writeBriefKernelFields(line, kernel);
          line.attribute("files", std::move(files));
        });
      });
    }
  });
}

/// `inspect --json` writes one object for each file. Returns the length of the first.
Expected<size_t> measureFirstObject(StringRef text) {
  unsigned depth = 0;
  bool isInString = false;
  for (size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    if (c == '"')
      isInString = !isInString;
    else if (isInString)
      at += c == '\\';
    else if ((c == '{' || c == '[') && ++depth > deepestNesting)
      return failure("its JSON is nested more than " + Twine(deepestNesting) + " deep");
    else if ((c == '}' || c == ']') && depth-- <= 1)
      return at + 1;
  }
  return text.size();
}

/// `file` is what the image was listed for, and absent in a baseline.
bool readImage(const json::Value &image, json::Path path, std::optional<StringRef> file,
               BuildCollector &collector) {
  std::optional<std::string> name, triple, member;
  if (json::ObjectMapper fields(image, path); !fields || !fields.map("target", name) ||
                                              !fields.map("triple", triple) ||
                                              !fields.map("member", member))
    return false;
  const json::Value *listed = image.getAsObject()->get("kernels");
  json::Path list = path.field("kernels");
  if (!listed || (!listed->getAsNull() && !listed->getAsArray())) {
    list.report("expected array");
    return false;
  }
  TargetId target(triple.value_or(""), name == triple ? "" : name.value_or(""));
  collector.addTarget(target, !listed->getAsNull());
  if (listed->getAsNull())
    return true;
  for (auto [index, fields] : enumerate(*listed->getAsArray())) {
    std::optional<KernelDescription> kernel =
        readKernelFields(fields, list.index(index), collector.words());
    Holders holders;
    if (!kernel || !json::ObjectMapper(fields, list.index(index)).mapOptional("files", holders))
      return false;
    if (file)
      collector.addListed(target, *kernel, *file, member.value_or(""));
    else
      collector.addCounted(target, std::move(*kernel), std::move(holders));
  }
  return true;
}

Error readObject(StringRef text, BuildCollector &collector) {
  Expected<json::Value> value = json::parse(text);
  if (!value)
    return value.takeError();
  const json::Object *object = value->getAsObject();
  StringRef key = object && object->get("targets") ? "targets" : "images";
  const json::Array *images = object ? object->getArray(key) : nullptr;
  if (!images)
    return failure("this JSON is not from 'offlink inspect --json'");
  std::optional<int64_t> version = object->getInteger("formatVersion");
  if (version && *version != jsonFormatVersion)
    return failure("its format version is " + Twine(*version) + ", and this offlink reads " +
                   Twine(jsonFormatVersion));
  json::Path::Root root;
  json::Path top(root), list = top.field(key);
  for (auto [index, image] : enumerate(*images))
    if (!readImage(image, list.index(index), object->getString(key == "images" ? "file" : "output"),
                   collector))
      return root.getError();
  return Error::success();
}

Error readJson(StringRef text, BuildCollector &collector) {
  while (!text.empty()) {
    Expected<size_t> length = measureFirstObject(text);
    if (!length)
      return length.takeError();
    if (Error error = readObject(text.take_front(*length), collector))
      return error;
    text = text.drop_front(*length).ltrim();
  }
  return Error::success();
}

} // namespace

void printBaseline(raw_ostream &out, const Build &build) {
  json::OStream json(out, 2);
  json.object([&] {
    json.attribute("formatVersion", jsonFormatVersion);
    json.attributeArray("images", [&] {
      for (const BuildTarget &target : make_second_range(build.targets))
        json.object([&] { writeTarget(json, target); });
    });
  });
  out << '\n';
}

Expected<Build> readBuildOrBaseline(StringRef path, ArrayRef<StringRef> architectures) {
  if (isFolder(path))
    return readBuild(path, architectures);
  auto file = openInput(path);
  if (!file)
    return file.takeError();
  StringRef text = (*file)->getBuffer();
  text.consume_front("\xef\xbb\xbf");
  BuildCollector collector;
  if (text.ltrim().starts_with("{")) {
    if (Error error = readJson(text, collector))
      return createFileError(path, std::move(error));
  } else if (Expected<Inventory> inventory = takeInventory(path, std::move(*file))) {
    collector.add(*inventory, path);
  } else {
    return inventory.takeError();
  }
  return std::move(collector).finish(path.str(), architectures);
}

} // namespace offlink::wrapper
