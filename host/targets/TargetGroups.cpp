// The targets are chosen in three steps, none of which depends on the order of the inputs:
//
// 1. The objects on the link line name the wanted targets. A library that was built for more
//    processors adds none, unless a member that the host takes would be left without an image.
// 2. Each wanted target is merged with the others that it can share an image with: gfx90a and
//    gfx90a:xnack+ give gfx90a:xnack+, and gfx9-generic and gfx906 give gfx906.
// 3. A target is dropped if a more specific one has all its objects and more, as it could run only
//    a part of the program. Each object then gives every group its closest image.
#include "host/targets/TargetGroups.h"

#include "common/Errors.h"
#include "common/LlvmRelease.h"
#include "common/format/Bitcode.h"
#include "common/format/Symbols.h"
#include "host/targets/CheckRelease.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace offlink::host {
namespace {

using Objects = ArrayRef<const HostObject *>;

void addOnce(std::vector<TargetId> &targets, const TargetId &target) {
  if (!is_contained(targets, target))
    targets.push_back(target);
}

bool mergesWithAny(const TargetId &target, ArrayRef<TargetId> others) {
  return any_of(others, [&](const TargetId &other) { return target.merge(other).has_value(); });
}

std::string sourceFileOf(StringRef bitcode) {
  std::string name;
  consumeError(visitModule(bitcode, [&](Module &module) {
    name = module.getSourceFileName();
    return Error::success();
  }));
  return name;
}

/// An object that "ld -r" made has an image from each of its units. A unit that was compiled for
/// both a generic and a specific processor must count only once.
SmallVector<const DeviceImage *, 1> closestImages(const HostObject &object,
                                                  const TargetId &target) {
  SmallVector<const DeviceImage *, 1> closest, generic;
  for (const DeviceImage &image : object.offload.images)
    if (TargetId id = image.target(); id.fits(target))
      (id.processor == target.processor ? closest : generic).push_back(&image);
  if (generic.empty())
    return closest;
  StringSet<> units;
  for (const DeviceImage *image : closest)
    units.insert(sourceFileOf(image->contents));
  for (const DeviceImage *image : generic)
    if (units.empty() || !units.contains(sourceFileOf(image->contents)))
      closest.push_back(image);
  return closest;
}

std::vector<TargetId> wantedTargets(Objects taken, const TargetChoice &choice) {
  std::vector<TargetId> named;
  for (const HostObject *object : taken)
    for (const DeviceImage &image : object->offload.images)
      if (!object->lazy || any_of(choice.extracted, [&](StringRef arch) {
            return !image.arch.empty() && image.target().merge({image.triple, arch});
          }))
        addOnce(named, image.target());

  std::vector<TargetId> wanted = named;
  auto isServed = [&](const DeviceImage &image) { return mergesWithAny(image.target(), named); };
  for (const HostObject *object : taken)
    if (none_of(object->offload.images, isServed))
      for (const DeviceImage &image : object->offload.images)
        addOnce(wanted, image.target());
  return wanted;
}

/// Finds the members that only device code needs, and that would need a target to be more
/// specific: a library for gfx90a:xnack+ and gfx90a:xnack-, in a program for gfx90a.
std::vector<const HostObject *> narrowingMembers(const Selection &selection,
                                                 ArrayRef<TargetId> wanted) {
  std::vector<std::pair<const HostObject *, const DeviceImage *>> narrower;
  for (const HostObject *object : selection.left)
    for (const DeviceImage &image : object->offload.images)
      for (const TargetId &target : wanted)
        if (TargetId id = image.target();
            id.processor == target.processor && !id.fits(target) && id.merge(target))
          narrower.emplace_back(object, &image);
  if (narrower.empty())
    return {};

  StringSet<> defined, needed;
  for (const HostObject *object : selection.taken)
    for (const DeviceImage &image : object->offload.images)
      for (const Symbol &symbol : readSymbols(image.contents))
        (symbol.defined ? defined : needed).insert(symbol.name);
  std::vector<const HostObject *> members;
  for (auto [object, image] : narrower)
    if (any_of(readSymbols(image->contents), [&](const Symbol &symbol) {
          return symbol.defined && needed.contains(symbol.name) && !defined.contains(symbol.name);
        }))
      members.push_back(object);
  return members;
}

std::vector<TargetId> mergeTargets(std::vector<TargetId> targets, Objects objects) {
  std::vector<TargetId> present;
  for (const HostObject *object : objects)
    for (const DeviceImage &image : object->offload.images)
      addOnce(present, image.target());
  for (size_t i = 0; i < targets.size(); ++i)
    for (const TargetId &other : present)
      if (std::optional<TargetId> merged = targets[i].merge(other))
        addOnce(targets, *merged);

  std::vector<size_t> counts;
  counts.reserve(targets.size());
  for (const TargetId &target : targets)
    counts.push_back(count_if(
        objects, [&](const HostObject *one) { return !closestImages(*one, target).empty(); }));
  std::vector<TargetId> kept;
  for (const auto &[index, target] : enumerate(targets)) {
    bool isDropped = target.isGpu() && target.processor.empty();
    for (const auto &[otherIndex, other] : enumerate(targets))
      if (otherIndex != index && target.fits(other))
        isDropped |= counts[otherIndex] > counts[index] || other.processor == target.processor;
    if (!isDropped)
      kept.push_back(target);
  }
  return kept;
}

/// The old HIP driver gives lld all of each archive, so a member may replace a weak definition, or
/// satisfy a weak reference, although nothing else needs it.
void takeOverridingMembers(TargetGroup &group) {
  if (none_of(group.members, std::mem_fn(&GroupMember::lazy)))
    return;
  StringMap<bool> isOnlyWeak;
  for (const GroupMember &member : group.members)
    if (!member.lazy)
      for (const Symbol &symbol : readSymbols(member.contents))
        if (symbol.weak || symbol.defined)
          isOnlyWeak.try_emplace(symbol.name, true).first->second &= symbol.weak;
  for (GroupMember &member : group.members)
    member.lazy = member.lazy && none_of(readSymbols(member.contents), [&](const Symbol &symbol) {
                    return symbol.defined && !symbol.weak && isOnlyWeak.lookup(symbol.name);
                  });
}

TargetGroup makeGroup(const TargetId &target, const Selection &selection) {
  TargetGroup group{target};
  for (const HostObject *object : selection.taken) {
    for (const DeviceImage *image : closestImages(*object, target)) {
      group.members.push_back({object->origin, image->contents, image->features});
      if (object->offload.isPassedOn)
        group.members.back().nameAfterSource();
      if (image->kind != OffloadKind::None)
        group.kinds.insert(image->kind);
    }
  }
  for (const HostObject *object : selection.left)
    for (const DeviceImage *image : closestImages(*object, target))
      if (release::canLink(bitcodeRelease(image->contents), image->kind))
        group.members.push_back({object->origin, image->contents, image->features, true});
  if (any_of(selection.taken, [](const HostObject *object) { return object->offload.isPassedOn; }))
    takeOverridingMembers(group);
  return group;
}

bool isChosen(const TargetId &target, const TargetChoice &choice) {
  TargetId only(choice.onlyTriple.empty() ? target.triple.str() : choice.onlyTriple,
                choice.onlyArch);
  return only.fits(target);
}

} // namespace

bool GroupMember::isOpenMPRuntime() const {
  return origin == ownRuntimeOrigin || StringRef(origin).contains(release::hostRuntimeArchive) ||
         StringRef(origin).contains(("lib" + release::deviceRuntimeLibrary + ".a(").str());
}

void GroupMember::nameAfterSource() {
  if (std::string source = sourceFileOf(contents); !source.empty())
    origin = std::move(source);
}

Expected<std::vector<TargetGroup>> groupByTarget(const Selection &selection,
                                                 const TargetChoice &choice) {
  if (Error error = checkRelease(selection.taken))
    return error;

  std::vector<TargetId> wanted = wantedTargets(selection.taken, choice);
  std::vector<const HostObject *> deciding = selection.taken;
  append_range(deciding, narrowingMembers(selection, wanted));
  std::vector<TargetGroup> groups;
  for (const TargetId &target : mergeTargets(std::move(wanted), deciding))
    if (TargetGroup group = makeGroup(target, selection);
        !group.kinds.empty() && isChosen(target, choice))
      groups.push_back(std::move(group));
  // The OpenMP runtime takes the first image that suits a device, so the specific ones lead.
  sort(groups, [](const TargetGroup &a, const TargetGroup &b) {
    return std::tuple(a.target.rank(), a.target.name()) >
           std::tuple(b.target.rank(), b.target.name());
  });
  return groups;
}

} // namespace offlink::host
