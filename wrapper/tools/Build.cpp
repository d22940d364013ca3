// Two copies are one kernel if they have the same target, symbol and figures. Where the figures
// differ, as for static kernels of two files, both count. Bitcode and relocatable objects count
// only for a kernel that nothing has linked.

#include "wrapper/tools/Build.h"

#include "common/Errors.h"
#include "common/abi/KernelName.h"
#include "wrapper/report/ShortNames.h"
#include "wrapper/tools/Folders.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

auto figuresOf(const KernelDescription &kernel) {
  return std::tuple(kernel.resources, kernel.codeBytes, std::string_view(kernel.mode),
                    kernel.occupancy ? kernel.occupancy->waves : 0);
}

auto stableOrderOf(const KernelDescription &kernel) {
  KernelName name(kernel.name);
  return std::tuple(std::string_view(name.function), name.line, name.repeat, figuresOf(kernel));
}

} // namespace

BuildCollector::Target &BuildCollector::find(const TargetId &id) {
  return targets.try_emplace(id.name(), Target{id}).first->second;
}

void BuildCollector::addTarget(const TargetId &id, bool listsKernels) {
  find(id).listsKernels &= listsKernels;
}

void BuildCollector::addOnce(const TargetId &id, const KernelDescription &kernel, Stage stage,
                             StringRef file, StringRef member) {
  std::vector<Copy> &copies = find(id).copiesBySymbol[kernel.name];
  auto same = find_if(copies, [&](const Copy &known) {
    return known.stage == stage && figuresOf(known.kernel) == figuresOf(kernel);
  });
  Copy &copy = same != copies.end() ? *same : copies.emplace_back(Copy{kernel, stage});
  if (!member.empty())
    copy.members.push_back((file + "(" + sys::path::filename(member) + ")").str());
  else
    (file.ends_with(".o") ? copy.objects : copy.others).push_back(file.str());
}

void BuildCollector::add(const Inventory &inventory, StringRef root) {
  StringRef path = inventory.path;
  path = path == root ? sys::path::filename(path) : path.drop_front(root.size()).ltrim('/');
  for (const ListedImage &image : inventory.images) {
    addTarget(image.target, image.description.listsKernels);
    for (const KernelDescription &kernel : image.description.kernels)
      addOnce(image.target, kernel,
              image.description.isLinked ? Stage::Linked
              : kernel.codeBytes != 0    ? Stage::Object
                                         : Stage::Bitcode,
              path, image.found.member);
  }
}

void BuildCollector::addListed(const TargetId &id, const KernelDescription &kernel, StringRef file,
                               StringRef member) {
  addOnce(id, kernel, kernel.codeBytes != 0 ? Stage::Linked : Stage::Bitcode,
          sys::path::filename(file), member);
}

void BuildCollector::addCounted(const TargetId &id, KernelDescription kernel, Holders holders) {
  std::vector<Copy> &copies = find(id).copiesBySymbol[kernel.name];
  copies.push_back({std::move(kernel), Stage::Linked, std::move(holders)});
}

std::vector<BuildCollector::Copy> BuildCollector::furthestCopies(const Target &target) const {
  // A link may give its image a more specific target than an object had.
  std::vector<const Target *> related;
  for (const Target &other : make_second_range(targets))
    if (target.id.fits(other.id) || other.id.fits(target.id))
      related.push_back(&other);
  std::vector<Copy> furthest;
  for (const auto &[symbol, copies] : target.copiesBySymbol) {
    Stage last = Stage::Bitcode;
    const Copy *bitcode = nullptr;
    for (const Target *other : related)
      if (auto found = other->copiesBySymbol.find(symbol); found != other->copiesBySymbol.end())
        for (const Copy &copy : found->second) {
          last = target.id.fits(other->id) ? std::max(last, copy.stage) : last;
          bitcode = copy.stage == Stage::Bitcode ? &copy : bitcode;
        }
    size_t before = furthest.size();
    copy_if(copies, std::back_inserter(furthest),
            [&](const Copy &copy) { return copy.stage == last; });
    if (bitcode && furthest.size() == before + 1 && furthest.back().objects.empty()) {
      furthest.back().objects = bitcode->objects;
      furthest.back().members = bitcode->members;
    }
  }
  std::ranges::sort(furthest, {}, [](const Copy &copy) {
    return std::tuple_cat(stableOrderOf(copy.kernel),
                          std::tie(copy.objects, copy.members, copy.others));
  });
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
      result.holders.push_back(std::move(!copy.objects.empty()   ? copy.objects
                                         : !copy.members.empty() ? copy.members
                                                                 : copy.others));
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
               collector.add(inventory, path);
               return Error::success();
             }));
  if (problems)
    return problems;
  return std::move(collector).finish(join(paths, ", "), architectures);
}

} // namespace offlink::wrapper
