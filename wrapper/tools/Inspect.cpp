#include "common/Errors.h"
#include "wrapper/report/Format.h"
#include "wrapper/report/KernelJson.h"
#include "wrapper/tools/Arguments.h"
#include "wrapper/tools/Baseline.h"
#include "wrapper/tools/Commands.h"
#include "wrapper/tools/Folders.h"
#include "wrapper/tools/Inventory.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace llvm;

namespace offlink::wrapper {
namespace {

constexpr Syntax syntax = {"inspect",
                           R"(usage: offlink inspect [OPTIONS] FOLDER_OR_FILE...

Lists the device images in an object, archive, program, shared library, bundle, offload binary or
code object: their targets and sizes, their kernels, and what each kernel uses.
With a folder, it lists the kernels of the whole build for each target, and each only once.

  --json       write JSON: one object for each file or, with a folder, a baseline for 'offlink diff'
  --as-build   take files as one build too
  --arch ARCH  list only the images that run on ARCH, such as gfx90a; may be repeated
  --summary    print only the totals for each target
  --full-names show whole names instead of short ones
  --symbols    show symbols instead
)",
                           "--json --as-build --summary --full-names --symbols",
                           "--arch",
                           1,
                           SIZE_MAX};

void printTotals(const Inventory &inventory) {
  struct Totals {
    size_t images = 0, bytes = 0, kernels = 0;
    bool listsKernels = true;
  };
  std::map<std::string, Totals> byTarget;
  for (const ListedImage &image : inventory.images) {
    Totals &totals = byTarget[image.target.name()];
    ++totals.images;
    totals.bytes += image.found.image.contents.size();
    totals.kernels += image.description.kernels.size();
    totals.listsKernels &= image.description.listsKernels;
  }
  outs() << printable(inventory.path) << (byTarget.empty() ? ": no device code\n" : ":\n");
  for (const auto &[target, totals] : byTarget)
    outs() << "  " << printable(target) << ": " << countOf(totals.images, "image") << ", "
           << totals.bytes << " bytes, "
           << (totals.listsKernels ? countOf(totals.kernels, "kernel") : "kernels not read")
           << '\n';
}

std::string describePlace(const FoundImage &found) {
  std::vector<StringRef> places;
  // The section of a bundled object only repeats the target.
  StringRef section = StringRef(found.section).starts_with(".") ? StringRef(found.section) : "";
  for (StringRef place : {StringRef(found.container), section, StringRef(found.member)})
    if (!place.empty())
      places.push_back(place);
  return places.empty() ? "" : " (" + join(places, " in ") + ")";
}

void printImage(const ListedImage &image, Names names) {
  const DeviceImage &stated = image.found.image;
  std::string kind = stated.kind != OffloadKind::None ? kindName(stated.kind).str() + " " : "";
  outs() << '\n'
         << printable(image.target.name() + ": " + kind + image.description.format + ", " +
                      utostr(stated.contents.size()) + " bytes" + describePlace(image.found))
         << '\n';
  printKernelTable(outs(), image.description.kernels, names);
}

void writeImage(json::OStream &json, const ListedImage &image) {
  const FoundImage &found = image.found;
  auto write = [&](StringRef key, StringRef text) { json.attribute(key, jsonTextOrNull(text)); };
  write("target", image.target.name());
  write("triple", image.target.triple.str());
  write("kind", found.image.kind != OffloadKind::None ? kindName(found.image.kind) : "");
  write("format", image.description.format);
  json.attribute("bytes", found.image.contents.size());
  write("member", found.member);
  write("section", found.section);
  write("container", found.container);
  write("bundleId", found.image.bundleId);
  if (!image.description.listsKernels)
    return json.attribute("kernels", nullptr);
  json.attributeArray("kernels", [&] {
    for (const KernelDescription &kernel : image.description.kernels)
      json.object([&] { writeKernelFields(json, kernel); });
  });
}

void printJson(const Inventory &inventory) {
  json::OStream json(outs(), 2);
  json.object([&] {
    json.attribute("file", jsonText(inventory.path));
    json.attributeArray("images", [&] {
      for (const ListedImage &image : inventory.images)
        json.object([&] { writeImage(json, image); });
    });
  });
  outs() << '\n';
}

Names namesOf(const Arguments &arguments) {
  if (arguments.has("--symbols"))
    return Names::Symbols;
  return arguments.has("--full-names") ? Names::Full : Names::Short;
}

void printBuild(const Build &build, const Arguments &arguments) {
  outs() << printable(build.name) << (build.targets.empty() ? ": no kernels\n" : ":\n");
  for (const auto &[name, target] : build.targets) {
    size_t unlinked =
        count_if(target.kernels, [](const auto &kernel) { return kernel.codeBytes == 0; });
    outs() << "  " << printable(name) << ": "
           << (target.kernels.empty() ? "kernels not read"
                                      : countOf(target.kernels.size(), "kernel"))
           << (unlinked != 0 ? ", " + utostr(unlinked) + " only as bitcode\n" : "\n");
  }
  if (arguments.has("--summary"))
    return;
  for (const auto &[name, target] : build.targets) {
    outs() << '\n' << printable(name) << ":\n";
    printKernelTable(outs(), target.kernels, namesOf(arguments));
  }
}

Error inspectBuild(const Arguments &arguments) {
  Expected<Build> build = readBuild(arguments.files, arguments.list("--arch"));
  if (!build)
    return build.takeError();
  if (arguments.has("--json"))
    printBaseline(outs(), *build);
  else
    printBuild(*build, arguments);
  return Error::success();
}

Error inspectFile(StringRef path, const Arguments &arguments) {
  Expected<Inventory> inventory = readInventory(path);
  if (!inventory)
    return inventory.takeError();
  if (Error error = inventory->select(arguments.list("--arch")))
    return error;
  if (arguments.has("--json")) {
    printJson(*inventory);
    return Error::success();
  }
  printTotals(*inventory);
  if (!arguments.has("--summary"))
    for (const ListedImage &image : inventory->images)
      printImage(image, namesOf(arguments));
  return Error::success();
}

Error inspect(const Arguments &arguments) {
  if (arguments.has("--as-build") || any_of(arguments.files, isFolder))
    return inspectBuild(arguments);
  Error problems = Error::success();
  for (StringRef path : arguments.files)
    addError(problems, inspectFile(path, arguments));
  return problems;
}

} // namespace

Error inspectCommand(ArrayRef<const char *> arguments) {
  return Arguments::parse(syntax, arguments, inspect);
}

} // namespace offlink::wrapper
