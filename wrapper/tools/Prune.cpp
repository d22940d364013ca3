#include "common/Files.h"
#include "wrapper/Console.h"
#include "wrapper/report/Format.h"
#include "wrapper/tools/Arguments.h"
#include "wrapper/tools/Commands.h"
#include "wrapper/tools/Inventory.h"
#include "wrapper/tools/PruneImages.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <map>

using namespace llvm;

namespace offlink::wrapper {
namespace {

constexpr Syntax syntax = {
    "prune", R"(usage: offlink prune --keep ARCH FILE -o OUTPUT

Copies FILE without the device code for other architectures. FILE is never changed.

  --keep ARCH  keep the code that runs on ARCH, such as gfx90a or gfx90a:xnack+; may be repeated
  -o OUTPUT    the copy

)", "", "--keep -o", 1, 1};

bool isCudaFatBinary(const ListedImage &image) {
  return StringRef(image.description.format).starts_with("CUDA");
}

/// One answer for each image. Warns of whatever suggests that the user meant something else.
Expected<std::vector<bool>> chooseImages(const Inventory &inventory, ArrayRef<StringRef> wanted) {
  std::vector<bool> kept;
  std::map<StringRef, bool> memberKeepsCode;
  for (const ListedImage &image : inventory.images) {
    kept.push_back(isCudaFatBinary(image) || runsOnAny(image.target, wanted));
    memberKeepsCode[image.found.member] |= kept.back();
  }
  if (!kept.empty() && !is_contained(kept, true))
    return inventory.lacks(wanted);

  auto warn = [&](const Twine &message) { Console().warn(inventory.path + ": " + message); };
  if (kept.empty())
    warn("it holds no device code");
  else if (any_of(inventory.images, isCudaFatBinary))
    warn("its CUDA fat binaries are left as they are; nvprune can prune them");
  else
    for (StringRef name : wanted)
      if (none_of(inventory.images,
                  [&](const auto &image) { return runsOnAny(image.target, name); }))
        warn("it has no code for " + name);
  for (const auto &[member, keepsCode] : memberKeepsCode)
    if (!keepsCode)
      warn(printable(member) + " is left without device code");
  return kept;
}

Error prune(const Arguments &arguments) {
  std::vector<StringRef> wanted = arguments.list("--keep");
  std::optional<StringRef> output = arguments.last("-o");
  if (wanted.empty() || !output)
    return arguments.misuse(wanted.empty() ? "--keep is missing" : "-o is missing");
  Expected<Inventory> inventory = readInventory(arguments.files[0]);
  if (!inventory)
    return inventory.takeError();
  if (Error error = inventory->checkOutput(*output))
    return error;
  Expected<std::vector<bool>> kept = chooseImages(*inventory, wanted);
  if (!kept)
    return kept.takeError();

  size_t next = 0;
  Expected<Pruned> pruned =
      pruneImages(*inventory->file, [&]() -> bool { return kept->at(next++); });
  if (!pruned)
    return pruned.takeError();
  ErrorOr<sys::fs::perms> permissions = sys::fs::getPermissions(inventory->path);
  if (!permissions)
    return createFileError(inventory->path, permissions.getError());
  if (Error error = writeFile(*output, pruned->contents,
                              (*permissions & sys::fs::all_all) | sys::fs::owner_write))
    return error;

  raw_ostream &out = *output == "-" ? errs() : outs();
  out << printable(*output) << ": kept " << count(*kept, true) << " of "
      << countOf(kept->size(), "image") << "; " << inventory->file->getBufferSize() << " -> "
      << pruned->contents.size() << " bytes\n";
  // A linked file shrinks only by whole pages.
  constexpr uint64_t worthMentioning = 64 << 10;
  if (pruned->blankedBytes >= worthMentioning)
    out << pruned->blankedBytes << " bytes could not be taken out, and became zeros.\n";
  return Error::success();
}

} // namespace

Error pruneCommand(ArrayRef<const char *> arguments) {
  return Arguments::parse(syntax, arguments, prune);
}

} // namespace offlink::wrapper
