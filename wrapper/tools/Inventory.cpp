#include "wrapper/tools/Inventory.h"

#include "common/Errors.h"
#include "common/Files.h"
#include "common/format/Archive.h"
#include "common/format/DescribeImage.h"
#include "wrapper/report/Format.h"
#include "wrapper/report/ShortNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

bool runsOn(const TargetId &target, StringRef architecture) {
  if (architecture == target.triple.str() || architecture == target.triple.getArchName())
    return true;
  bool isFamily = architecture.starts_with(target.triple.isNVPTX() ? nvidiaProcessorPrefix
                                                                   : amdProcessorPrefix);
  if (!target.isGpu() || (target.processor.empty() && !isFamily))
    return false;
  // The runtime compiles this for whichever AMD GPU it finds.
  if (target.processor == spirvProcessor && isFamily)
    return true;
  TargetId wanted(target.triple.str(), architecture);
  return TargetId(target.triple.str(), target.processor).fits(wanted) &&
         target.merge(wanted).has_value();
}

} // namespace

bool runsOnAny(const TargetId &target, ArrayRef<StringRef> architectures) {
  return any_of(architectures, [&](StringRef name) { return runsOn(target, name); });
}

Error lacksArchitectures(StringRef path, const std::set<std::string> &targets,
                         ArrayRef<StringRef> architectures) {
  return fileFailure(path, "it has no code for " + join(architectures, ", ") + ", only for " +
                               printable(join(targets, ", ")));
}

std::string Inventory::originOf(const FoundImage &image) const {
  return image.member.empty() ? path : path + "(" + image.member + ")";
}

Error Inventory::lacks(ArrayRef<StringRef> architectures) const {
  std::set<std::string> names;
  for (const ListedImage &image : images)
    names.insert(image.target.name());
  return lacksArchitectures(path, names, architectures);
}

Error Inventory::checkOutput(StringRef output) const {
  std::vector<std::string> inputs = thinMemberPaths(*file);
  inputs.push_back(path);
  for (const std::string &input : inputs)
    if (sys::fs::equivalent(output, input))
      return failure("the output '" + output + "' would overwrite the input '" + input + "'");
  return Error::success();
}

Error Inventory::requireImages() const {
  return images.empty() ? fileFailure(path, "it holds no device code") : Error::success();
}

Error Inventory::select(ArrayRef<StringRef> architectures) {
  if (architectures.empty() || images.empty())
    return Error::success();
  auto isOther = [&](const ListedImage &image) { return !runsOnAny(image.target, architectures); };
  if (all_of(images, isOther))
    return lacks(architectures);
  erase_if(images, isOther);
  return Error::success();
}

Expected<ListedImage> listImage(FoundImage found) {
  Expected<ImageDescription> description = describeImage(found.image.contents);
  if (!description)
    return description.takeError();
  giveShortNames(description->kernels);
  const DeviceImage &stated = found.image;
  TargetId target(stated.triple.empty() ? description->triple : stated.triple,
                  stated.arch.empty() ? description->arch : stated.arch);
  return ListedImage{std::move(found), std::move(target), std::move(*description)};
}

Expected<std::unique_ptr<MemoryBuffer>> openInput(StringRef path) {
  // A device such as /dev/zero never ends.
  if (sys::fs::get_file_type(path) == sys::fs::file_type::character_file)
    return fileFailure(path, "not a regular file");
  return mapFile(path);
}

Expected<Inventory> readInventory(StringRef path) {
  auto file = openInput(path);
  return file ? takeInventory(path, std::move(*file)) : file.takeError();
}

Expected<Inventory> takeInventory(StringRef path, std::unique_ptr<MemoryBuffer> file) {
  Inventory inventory{.path = path.str(), .file = std::move(file)};
  if (classifyFile(inventory.file->getBuffer()) == FileKind::Other)
    return fileFailure(path, "not an ELF file, archive, bitcode file, "
                             "binary bundle or offload binary");
  auto found = findImages(*inventory.file, inventory.storage);
  if (!found)
    return found.takeError();
  for (const auto &[index, one] : enumerate(*found)) {
    Expected<ListedImage> image = listImage(one);
    if (!image)
      return fileFailure(inventory.originOf(one), "cannot read image " + Twine(index + 1) + ": " +
                                                      toString(image.takeError()));
    inventory.images.push_back(std::move(*image));
  }
  return inventory;
}

Expected<Inventory> readImages(StringRef path, ArrayRef<StringRef> architectures) {
  Expected<Inventory> inventory = readInventory(path);
  if (!inventory)
    return inventory;
  if (Error error = joinErrors(inventory->requireImages(), inventory->select(architectures)))
    return error;
  return inventory;
}

} // namespace offlink::wrapper
