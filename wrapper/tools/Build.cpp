// Two copies are one kernel if they have the same target, symbol and figures. Where the figures
// differ, as for static kernels of two files, both count. Bitcode and relocatable objects count
// only for a kernel that nothing has linked.

#include "wrapper/tools/Build.h"

#include "common/Errors.h"
#include "common/abi/KernelName.h"
#include "wrapper/report/ShortNames.h"
#include "wrapper/tools/Folders.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

auto figuresOf(const KernelDescription &kernel) {
  return std::tuple(kernel.resources, kernel.codeBytes, std::string_view(kernel.mode),
                    kernel.occupancy ? kernel.occupancy->waves : 0);
}

auto stableOrderOf(const KernelDescription &kernel) {
  KernelName name(kernel.name);
  return std::tuple(std::string_view(name.function), name.line, name.repeat, figuresOf(kernel),
                    std::string_view(name.unit));
}

} // namespace

BuildCollector::Target &BuildCollector::find(const TargetId &id) {
  return targets.try_emplace(id.name(), Target{id}).first->second;
}

void BuildCollector::addOnce(Target &target, Copy copy) {
  std::vector<Copy> &copies = target.copiesBySymbol[copy.kernel.name];
  auto same = find_if(copies, [&](const Copy &known) {
    return known.stage == copy.stage && figuresOf(known.kernel) == figuresOf(copy.kernel);
  });
  if (same == copies.end())
    copies.push_back(std::move(copy));
  else if (copy.fileBytes < same->fileBytes)
    *same = std::move(copy);
}

void BuildCollector::add(const Inventory &inventory) {
  for (const ListedImage &image : inventory.images) {
    Target &target = find(image.target);
    target.listsKernels &= image.description.listsKernels;
    for (const KernelDescription &kernel : image.description.kernels)
      addOnce(target, {kernel,
                       image.description.isLinked ? Stage::Linked
                       : kernel.codeBytes != 0    ? Stage::Object
                                                  : Stage::Bitcode,
                       inventory.originOf(image.found), inventory.file->getBufferSize()});
  }
}

void BuildCollector::addFromJson(const TargetId &id,
                                 std::optional<std::vector<KernelDescription>> kernels,
                                 bool isBaseline) {
  Target &target = find(id);
  target.listsKernels &= kernels.has_value();
  if (!kernels)
    return;
  for (KernelDescription &kernel : *kernels) {
    Stage stage = isBaseline || kernel.codeBytes != 0 ? Stage::Linked : Stage::Bitcode;
    if (isBaseline)
      target.copiesBySymbol[kernel.name].push_back({kernel, stage});
    else
      addOnce(target, {std::move(kernel), stage});
  }
}

std::vector<BuildCollector::Copy> BuildCollector::furthestCopies(const Target &target) const {
  // A link may give its image a more specific target than an object had.
  std::vector<const Target *> linkedInto;
  for (const Target &other : make_second_range(targets))
    if (target.id.fits(other.id))
      linkedInto.push_back(&other);
  std::vector<Copy> furthest;
  for (const auto &[symbol, copies] : target.copiesBySymbol) {
    Stage last = Stage::Bitcode;
    for (const Target *other : linkedInto)
      if (auto found = other->copiesBySymbol.find(symbol); found != other->copiesBySymbol.end())
        for (const Copy &copy : found->second)
          last = std::max(last, copy.stage);
    copy_if(copies, std::back_inserter(furthest),
            [&](const Copy &copy) { return copy.stage == last; });
  }
  std::ranges::sort(furthest, {}, [](const Copy &copy) { return stableOrderOf(copy.kernel); });
  return furthest;
}

Expected<Build> BuildCollector::finish(std::string name, ArrayRef<StringRef> architectures) && {
  if (targets.empty())
    return fileFailure(name, "it holds no device code");
  Build build{std::move(name)};
  std::set<std::string> others;
  for (const auto &[targetName, target] : targets) {
    if (!architectures.empty() && !runsOnAny(target.id, architectures)) {
      others.insert(targetName);
      continue;
    }
    BuildTarget result{target.id};
    for (Copy &copy : furthestCopies(target)) {
      result.kernels.push_back(std::move(copy.kernel));
      result.files.push_back(std::move(copy.file));
    }
    giveShortNames(result.kernels);
    if (!result.kernels.empty() || !target.listsKernels)
      build.targets.emplace(targetName, std::move(result));
  }
  if (others.size() == targets.size())
    return lacksArchitectures(build.name, others, architectures);
  build.storage = std::move(storage);
  return build;
}

Expected<Build> readBuild(ArrayRef<StringRef> paths, ArrayRef<StringRef> architectures) {
  BuildCollector collector;
  Error problems = Error::success();
  for (StringRef path : paths)
    addError(problems, forEachInventory(path, [&](const Inventory &inventory) {
               collector.add(inventory);
               return Error::success();
             }));
  if (problems)
    return problems;
  return std::move(collector).finish(join(paths, ", "), architectures);
}

} // namespace offlink::wrapper
