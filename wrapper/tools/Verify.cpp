#include "device/verify/Verify.h"

#include "common/Errors.h"
#include "wrapper/report/Format.h"
#include "wrapper/tools/Arguments.h"
#include "wrapper/tools/Build.h"
#include "wrapper/tools/Commands.h"
#include "wrapper/tools/Folders.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

using device::Finding;

constexpr Syntax syntax = {"verify",
                           R"(usage: offlink verify [OPTIONS] FOLDER_OR_FILE...

Checks the AMDGPU code objects in a program, shared library, bundle or bare image, from any
toolchain: that each kernel has the registers, stack, LDS and implicit inputs that its code needs,
that it fits the hardware, and that AMD's loader would accept the image.
The status is 0 if all are sound, and 1 if one is unsound or cannot be proven sound.
With a folder, it checks each image of the build once, and fails if there is none to check.

  --arch ARCH  check only the images that run on ARCH, such as gfx90a; may be repeated
)",
                           "",
                           "--arch",
                           1,
                           SIZE_MAX};

StringRef labelOf(Finding::Severity severity) {
  switch (severity) {
  case Finding::Severity::Unsound:
    return "unsound";
  case Finding::Severity::Unproven:
    return "unproven";
  case Finding::Severity::RuntimeLimit:
    break;
  }
  return "warning";
}

class Verifier {
public:
  explicit Verifier(const Arguments &arguments)
      : paths(arguments.files), architectures(arguments.list("--arch")),
        isBuild(any_of(paths, isFolder)) {}

  Error run() && {
    Error problems = Error::success();
    for (StringRef path : paths)
      addError(problems,
               forEachInventory(path, [&](Inventory &file) { return verifyFile(file, path); }));
    if (problems || !isBuild)
      return problems;
    return summarize();
  }

private:
  Error verifyFile(Inventory &inventory, StringRef root) {
    if (isBuild)
      collector.add(inventory, root);
    else if (Error error = inventory.select(architectures))
      return error;
    else if (inventory.images.empty())
      print(inventory.path + ": no device code");
    Error problems = Error::success();
    size_t failed = 0;
    for (const ListedImage &image : inventory.images) {
      if (isBuild && !isNewInBuild(image))
        continue;
      std::string origin = inventory.originOf(image.found);
      if (Expected<bool> isSound = verifyImage(image, origin + ": " + image.target.name()))
        failed += !*isSound;
      else
        addError(problems,
                 fileFailure(origin, "cannot read its image for " + printable(image.target.name()) +
                                         ": " + toString(isSound.takeError())));
    }
    if (failed)
      addError(problems,
               fileFailure(inventory.path, countOf(failed, "image") + " not shown to be sound"));
    return problems;
  }

  bool isNewInBuild(const ListedImage &image) {
    StringRef bytes = image.found.image.contents;
    return (architectures.empty() || runsOnAny(image.target, architectures)) &&
           device::isLinkedCodeObject(bytes) &&
           checked[image.target.name()].insert(BLAKE3::hash(arrayRefFromStringRef(bytes))).second;
  }

  /// Prints the verdict, and returns whether it is good.
  Expected<bool> verifyImage(const ListedImage &image, const std::string &place) {
    StringRef bytes = image.found.image.contents;
    if (!device::isLinkedCodeObject(bytes)) {
      print(place + ": unchecked: not a linked AMDGPU code object");
      return true;
    }
    device::Cache noCache(false);
    Expected<std::vector<Finding>> findings = device::verifyCodeObject(bytes, noCache, workers);
    if (!findings)
      return findings.takeError();
    bool isSound = true;
    for (const Finding &finding : *findings) {
      isSound &= finding.severity == Finding::Severity::RuntimeLimit;
      print(place + ": " + labelOf(finding.severity) + ": " +
            (finding.kernel.empty() ? "" : "kernel " + finding.kernel + ": ") + finding.text +
            " [" + finding.rule + "]");
    }
    if (isSound && !isBuild)
      print(place + ": sound: " + countOf(image.description.kernels.size(), "kernel"));
    return isSound;
  }

  Error summarize() {
    Expected<Build> build = std::move(collector).finish(join(paths, ", "), architectures);
    if (!build)
      return build.takeError();
    for (const auto &[name, target] : build->targets) {
      auto images = checked.find(name);
      size_t sound = count_if(target.kernels, [](const auto &kernel) { return kernel.resources; });
      if (images == checked.end())
        print(name + ": unchecked: not a linked AMDGPU code object");
      else
        print(name + ": sound: " + countOf(sound, "kernel") + " in " +
              countOf(images->second.size(), "image") +
              (sound < target.kernels.size()
                   ? "; unchecked: " + utostr(target.kernels.size() - sound) + " only as bitcode"
                   : ""));
    }
    return checked.empty() ? fileFailure(build->name, "it holds no linked AMDGPU code object")
                           : Error::success();
  }

  /// Workers are forked, and must not inherit output that is still to be written.
  static void print(const Twine &line) {
    outs() << printable(line.str()) << '\n';
    outs().flush();
  }

  std::vector<StringRef> paths, architectures;
  bool isBuild;
  device::Workers workers{0};
  BuildCollector collector;
  /// The hashes of a build's images, by target.
  std::map<std::string, std::set<BLAKE3Result<>>> checked;
};

Error verify(const Arguments &arguments) { return Verifier(arguments).run(); }

} // namespace

Error verifyCommand(ArrayRef<const char *> arguments) {
  return Arguments::parse(syntax, arguments, verify);
}

} // namespace offlink::wrapper
