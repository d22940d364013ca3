#include "device/verify/Verify.h"

#include "common/Errors.h"
#include "wrapper/report/Format.h"
#include "wrapper/tools/Arguments.h"
#include "wrapper/tools/Commands.h"
#include "wrapper/tools/Inventory.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

using device::Finding;

constexpr Syntax syntax = {"verify",
                           R"(usage: offlink verify [OPTIONS] FILE...

Checks the AMDGPU code objects in a program, shared library, bundle or bare image, from any
toolchain: that each kernel has the registers, stack, LDS and implicit inputs that its code needs,
that it fits the hardware, and that AMD's loader would accept the image.
The status is 0 if all are sound, and 1 if one is unsound or cannot be proven sound.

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

/// Prints the verdict, and returns whether it is good.
Expected<bool> verifyImage(const ListedImage &image, StringRef place, device::Workers &workers) {
  auto print = [&](const Twine &text) { outs() << printable((place + ": " + text).str()) << '\n'; };
  StringRef bytes = image.found.image.contents;
  if (!device::isLinkedCodeObject(bytes)) {
    print("unchecked: not a linked AMDGPU code object");
    return true;
  }
  device::Cache noCache(false);
  Expected<std::vector<Finding>> findings = device::verifyCodeObject(bytes, noCache, workers);
  if (!findings)
    return findings.takeError();
  bool isSound = true;
  for (const Finding &finding : *findings) {
    isSound &= finding.severity == Finding::Severity::RuntimeLimit;
    print(labelOf(finding.severity) + ": " +
          (finding.kernel.empty() ? "" : "kernel " + finding.kernel + ": ") + finding.text + " [" +
          finding.rule + "]");
  }
  if (isSound)
    print("sound: " + countOf(image.description.kernels.size(), "kernel"));
  return isSound;
}

Error verifyFile(StringRef path, const Arguments &arguments, device::Workers &workers) {
  Expected<Inventory> inventory = readInventory(path);
  if (!inventory)
    return inventory.takeError();
  if (Error error = inventory->select(arguments.list("--arch")))
    return error;
  if (inventory->images.empty())
    outs() << printable(path) << ": no device code\n";
  Error problems = Error::success();
  size_t failed = 0;
  for (const ListedImage &image : inventory->images) {
    const std::string &member = image.found.member;
    std::string origin = member.empty() ? path.str() : (path + "(" + member + ")").str();
    Expected<bool> isSound = verifyImage(image, origin + ": " + image.target.name(), workers);
    // Workers are forked, and must not inherit output that is still to be written.
    outs().flush();
    if (isSound)
      failed += !*isSound;
    else
      addError(problems,
               fileFailure(origin, "cannot read its image for " + printable(image.target.name()) +
                                       ": " + toString(isSound.takeError())));
  }
  if (failed)
    addError(problems, fileFailure(path, countOf(failed, "image") + " not shown to be sound"));
  return problems;
}

Error verify(const Arguments &arguments) {
  device::Workers workers(0);
  Error problems = Error::success();
  for (StringRef path : arguments.files) {
    addError(problems, verifyFile(path, arguments, workers));
    outs().flush();
  }
  return problems;
}

} // namespace

Error verifyCommand(ArrayRef<const char *> arguments) {
  return Arguments::parse(syntax, arguments, verify);
}

} // namespace offlink::wrapper
