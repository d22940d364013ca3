#include "common/Errors.h"
#include "common/Files.h"
#include "wrapper/tools/Arguments.h"
#include "wrapper/tools/Commands.h"
#include "wrapper/tools/Label.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

constexpr Syntax syntax = {
    "extract", R"(usage: offlink extract [OPTIONS] FILE

Writes each device image of FILE to a file of its own, uncompressed, and prints the names.

  -o FOLDER    where to write; by default, the current folder
  --arch ARCH  write only the images that run on ARCH, such as gfx90a; may be repeated
  --force      replace files that exist with other contents
)", "--force", "-o --arch", 1, 1};

constexpr std::pair<StringLiteral, StringLiteral> extensions[] = {
    {"code object", ".co"}, {"bitcode", ".bc"},        {"cubin", ".cubin"}, {"PTX", ".ptx"},
    {"SPIR-V", ".spv"},     {"shared library", ".so"}, {"object", ".o"},    {"CUDA", ".fatbin"},
};

StringRef extensionOf(StringRef format) {
  for (const auto &[start, extension] : extensions)
    if (format.starts_with(start))
      return extension;
  return ".bin";
}

/// Names come from the file, so they must not lead out of the folder or grow too long for it.
std::string namePart(StringRef text) {
  constexpr size_t longest = 64;
  std::string part = text.take_front(longest).str();
  for (char &c : part)
    if (!isAlnum(c) && !StringRef("+-.").contains(c) && (isASCII(c) || text.size() > longest))
      c = '_';
  return part;
}

std::vector<std::string> choosePaths(const Inventory &inventory, StringRef folder) {
  std::vector<std::string> paths;
  StringSet<> used;
  StringMap<unsigned> repeats;
  for (const ListedImage &image : inventory.images) {
    std::string stem = namePart(sys::path::filename(inventory.path));
    if (!image.found.member.empty())
      stem += "." + namePart(sys::path::filename(image.found.member));
    if (image.found.image.kind != OffloadKind::None)
      stem += "." + kindName(image.found.image.kind).str();
    stem += "." + namePart(image.target.name());
    std::string name = stem;
    while (!used.insert(name).second)
      name = stem + "." + utostr(++repeats[stem] + 1);
    SmallString<256> path = folder;
    sys::path::append(path, name + extensionOf(image.description.format));
    paths.emplace_back(path);
  }
  return paths;
}

Error checkReplaceable(StringRef path, StringRef contents) {
  if (!sys::fs::exists(path))
    return Error::success();
  if (sys::fs::is_regular_file(path))
    if (auto old = expectedToOptional(mapFile(path)); old && (*old)->getBuffer() == contents)
      return Error::success();
  return fileFailure(path, "it exists with other contents; --force "
                           "replaces it");
}

Error extract(const Arguments &arguments) {
  Expected<Inventory> inventory = readImages(arguments.files[0], arguments.list("--arch"));
  if (!inventory)
    return inventory.takeError();

  StringRef folder = arguments.last("-o").value_or("");
  std::vector<std::string> paths = choosePaths(*inventory, folder);
  for (auto [path, image] : zip(paths, inventory->images))
    if (Error error = arguments.has("--force") ? inventory->checkOutput(path)
                                               : checkReplaceable(path, image.found.image.contents))
      return error;
  if (!folder.empty())
    if (std::error_code problem = sys::fs::create_directories(folder, true, sys::fs::all_all))
      return createFileError(folder, problem);
  std::map<std::pair<OffloadKind, std::string>, unsigned> repeats;
  for (auto [path, image] : zip(paths, inventory->images)) {
    if (Error error = writeFile(path, image.found.image.contents))
      return error;
    if (Error error =
            writeFile(labelPathOf(path),
                      writeLabel(image, repeats[{image.found.image.kind, image.target.name()}]++)))
      return error;
    outs() << path << '\n';
  }
  return Error::success();
}

} // namespace

Error extractCommand(ArrayRef<const char *> arguments) {
  return Arguments::parse(syntax, arguments, extract);
}

} // namespace offlink::wrapper
