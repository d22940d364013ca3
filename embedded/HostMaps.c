// Stands between a program and libomptarget, and mends the list of what a construct maps.
//
// The runtime takes the entries one by one. It copies to the device only for the entry that creates
// a mapping, and back only for the one that ends it. So if two entries name the same storage, as in
// `map(to: in[0:n]) map(from: out[0:n])` with in == out, copies are lost. Entries that overlap,
// directly or through others, form a group. Where a group would lose a copy:
//
//   - On entry, if it is absent, the whole is allocated first and all its copies are forced.
//   - On exit, each of its references is released by a call that offers all its copies.
//
// Clang may also make the entry for a structure too short for the members that follow it.
#include "HostLaunch.h"

#include <stdbool.h>
#include <string.h>

enum {
  always = 0x4,
  deletes = 0x8,
  isPointee = 0x10,
  isPrivate = 0x80,
  isLiteral = 0x100,
  isImplicit = 0x200,
  isClose = 0x400,
  mustBePresent = 0x1000,
  holds = 0x2000,
  attaches = 0x4000,
  copies = toDevice | fromDevice,
  /// The bits from here on hold the position of a member's structure in the list, plus one.
  parentShift = 48
};

struct Range {
  uintptr_t begin, end;
};

struct Construct {
  void *location;
  int64_t device;
  int32_t count;
  struct Maps maps;
};

static int32_t parentOf(const struct Construct *construct, int32_t entry) {
  return (int32_t)((uint64_t)construct->maps.types[entry] >> parentShift) - 1;
}

static bool mapsStorage(const struct Construct *construct, int32_t entry) {
  return !(construct->maps.types[entry] & (isPrivate | isLiteral | attaches)) &&
         construct->maps.sizes[entry] > 0 &&
         !(construct->maps.mappers && construct->maps.mappers[entry]);
}

static bool isCounted(const struct Construct *construct, int32_t entry) {
  return parentOf(construct, entry) < 0 || (construct->maps.types[entry] & isPointee);
}

static struct Range rangeOf(const struct Construct *construct, int32_t entry) {
  uintptr_t begin = (uintptr_t)construct->maps.begins[entry];
  return (struct Range){begin, begin + construct->maps.sizes[entry]};
}

static bool contains(struct Range outer, struct Range inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

static struct Range joined(struct Range one, struct Range other) {
  return (struct Range){one.begin < other.begin ? one.begin : other.begin,
                        one.end > other.end ? one.end : other.end};
}

static bool isIn(const struct Construct *construct, int32_t entry, struct Range group) {
  struct Range own = rangeOf(construct, entry);
  return own.begin < group.end && group.begin < own.end && mapsStorage(construct, entry);
}

/// True also if nothing is mapped at all, as the construct runs on the host.
static bool isPresent(const struct Construct *construct, uintptr_t address) {
  int device = deviceOfLaunch(construct->device);
  return device < 0 || omp_target_is_present((void *)address, device);
}

/// The group whose first entry this is, if it would lose a copy. Otherwise it is empty.
static struct Range endangeredGroupFrom(const struct Construct *construct, int32_t first) {
  struct Range none = {}, own = rangeOf(construct, first), group = own;
  if (!mapsStorage(construct, first) || !isCounted(construct, first))
    return none;
  for (int32_t entry = 0; entry < construct->count; ++entry)
    if (isIn(construct, entry, group) && !contains(group, rangeOf(construct, entry))) {
      group = joined(group, rangeOf(construct, entry));
      entry = -1;
    }
  int64_t flags = 0;
  int32_t references = 0;
  for (int32_t entry = 0; entry < construct->count; ++entry)
    if (isIn(construct, entry, group)) {
      if (entry < first)
        return none;
      flags |= construct->maps.types[entry];
      references += isCounted(construct, entry);
    }
  bool firstDoesAll = contains(own, group) && !(flags & copies & ~construct->maps.types[first]);
  return references < 2 || firstDoesAll || (flags & (deletes | isClose | mustBePresent | holds))
             ? none
             : group;
}

static void changeReferences(const struct Construct *construct, struct Range group,
                             MapFunction *change) {
  void *begin = (void *)group.begin;
  int64_t bytes = (int64_t)(group.end - group.begin), type = isImplicit;
  change(construct->location, construct->device, 1, &begin, &begin, &bytes, &type, NULL, NULL);
}

static void coverMembers(struct Construct *construct) {
  for (int32_t entry = 0; entry < construct->count; ++entry) {
    int32_t parent = parentOf(construct, entry);
    if (parent < 0 || parent >= entry || (construct->maps.types[entry] & isLiteral) ||
        !mapsStorage(construct, parent) || (construct->maps.types[parent] & (copies | isPointee)))
      continue;
    uintptr_t pointer = (uintptr_t)construct->maps.bases[entry];
    struct Range member = construct->maps.types[entry] & isPointee
                              ? (struct Range){pointer, pointer + sizeof(void *)}
                              : rangeOf(construct, entry);
    struct Range whole = rangeOf(construct, parent);
    if (member.begin == member.end || contains(whole, member) ||
        member.begin < (uintptr_t)construct->maps.bases[parent] ||
        isPresent(construct, member.begin) || isPresent(construct, whole.begin))
      continue;
    whole = joined(whole, member);
    construct->maps.begins[parent] = (void *)whole.begin;
    construct->maps.sizes[parent] = (int64_t)(whole.end - whole.begin);
  }
}

static bool isAbsent(const struct Construct *construct, struct Range group) {
  for (int32_t entry = 0; entry < construct->count; ++entry)
    if (isIn(construct, entry, group) && isPresent(construct, rangeOf(construct, entry).begin))
      return false;
  return true;
}

static void forceCopies(struct Construct *construct, struct Range group) {
  int64_t *types = construct->maps.types;
  for (int32_t entry = 0; entry < construct->count; ++entry) {
    if (!isIn(construct, entry, group))
      continue;
    types[entry] |= always;
    // A second copy would overwrite the pointers that have been attached since the first.
    for (int32_t earlier = 0; earlier < entry; ++earlier)
      if (isIn(construct, earlier, group) && (types[earlier] & toDevice) &&
          contains(rangeOf(construct, earlier), rangeOf(construct, entry)))
        types[entry] &= ~toDevice;
  }
}

/// `proceed` gets the mended list, and whether it must have finished when it returns.
static int enter(struct Construct construct,
                 int (*proceed)(const struct Construct *, bool mustFinish, void *context),
                 void *context) {
  size_t count = construct.count;
  if (count < 2)
    return proceed(&construct, false, context);
  // The compiler's lists are constants.
  void *begins[count];
  int64_t sizes[count], types[count];
  construct.maps.begins = memcpy(begins, construct.maps.begins, sizeof begins);
  construct.maps.sizes = memcpy(sizes, construct.maps.sizes, sizeof sizes);
  construct.maps.types = memcpy(types, construct.maps.types, sizeof types);
  coverMembers(&construct);

  struct Range allocated[count];
  size_t groups = 0;
  for (int32_t entry = 0; entry < construct.count; ++entry) {
    struct Range group = endangeredGroupFrom(&construct, entry);
    if (group.end && isAbsent(&construct, group)) {
      changeReferences(&construct, allocated[groups++] = group, __tgt_target_data_begin_mapper);
      forceCopies(&construct, group);
    }
  }
  int status = proceed(&construct, groups > 0, context);
  while (groups > 0)
    changeReferences(&construct, allocated[--groups], __tgt_target_data_end_mapper);
  return status;
}

/// Releases the group's references, and marks its entries in `remaining` as done. A member is
/// copied back only if its structure's reference is the last.
static void releaseGroup(const struct Construct *construct, struct Range group,
                         int64_t *remaining) {
  void *begins[construct->count + 1];
  int64_t sizes[construct->count + 1], types[construct->count + 1];
  begins[0] = (void *)group.begin;
  sizes[0] = (int64_t)(group.end - group.begin);
  types[0] = isImplicit;
  int32_t count = 1, references = 0;
  for (int32_t entry = 0; entry < construct->count; ++entry)
    if (isIn(construct, entry, group)) {
      references += isCounted(construct, entry);
      begins[count] = construct->maps.begins[entry];
      sizes[count] = construct->maps.sizes[entry];
      types[count++] = (construct->maps.types[entry] & (fromDevice | always)) | 1L << parentShift;
      remaining[entry] = isLiteral;
    }
  while (references-- > 0)
    __tgt_target_data_end_mapper(construct->location, construct->device, count, begins, begins,
                                 sizes, types, NULL, NULL);
}

static void pass(const struct Construct *construct, MapFunction *function) {
  const struct Maps *maps = &construct->maps;
  function(construct->location, construct->device, construct->count, maps->bases, maps->begins,
           maps->sizes, maps->types, maps->names, maps->mappers);
}

static void passDeferred(const struct Construct *construct, DeferredMapFunction *function) {
  const struct Maps *maps = &construct->maps;
  function(construct->location, construct->device, construct->count, maps->bases, maps->begins,
           maps->sizes, maps->types, maps->names, maps->mappers, 0, NULL, 0, NULL);
}

static void leave(struct Construct construct, bool mayDefer) {
  int64_t remaining[construct.count + 1];
  for (int32_t entry = 0; entry < construct.count; ++entry)
    remaining[entry] = construct.maps.types[entry];
  for (int32_t entry = 0; entry < construct.count; ++entry) {
    struct Range group = endangeredGroupFrom(&construct, entry);
    if (group.end)
      releaseGroup(&construct, group, remaining);
  }
  construct.maps.types = remaining;
  if (mayDefer)
    passDeferred(&construct, __tgt_target_data_end_nowait_mapper);
  else
    pass(&construct, __tgt_target_data_end_mapper);
}

static int beginData(const struct Construct *construct, bool mustFinish, void *mayDefer) {
  if (*(bool *)mayDefer && !mustFinish)
    passDeferred(construct, __tgt_target_data_begin_nowait_mapper);
  else
    pass(construct, __tgt_target_data_begin_mapper);
  return 0;
}

struct Launch {
  int32_t teams, threads;
  void *region;
  struct KernelArguments *arguments;
};

static int launchKernel(const struct Construct *construct, bool mustFinish, void *context) {
  const struct Launch *launch = context;
  // The caller fills these in anew for each launch.
  launch->arguments->maps = construct->maps;
  if (mustFinish)
    launch->arguments->flags &= ~(uint64_t)noWait;
  return __tgt_target_kernel(construct->location, construct->device, launch->teams, launch->threads,
                             launch->region, launch->arguments);
}

// Each of these takes the place of the runtime's function whose name it ends with. The compiler
// meets a construct's dependences itself, and passes none.

int __offlink_mend__tgt_target_kernel(void *location, int64_t device, int32_t teams,
                                      int32_t threads, void *region,
                                      struct KernelArguments *arguments) {
  return enter((struct Construct){location, device, (int32_t)arguments->count, arguments->maps},
               launchKernel, &(struct Launch){teams, threads, region, arguments});
}

#define CONSTRUCT                                                                                  \
  (struct Construct) {                                                                             \
    location, device, count, { bases, begins, sizes, types, names, mappers }                       \
  }

void __offlink_mend__tgt_target_data_begin_mapper(MAP_PARAMETERS) {
  enter(CONSTRUCT, beginData, &(bool){false});
}

void __offlink_mend__tgt_target_data_begin_nowait_mapper(MAP_PARAMETERS) {
  enter(CONSTRUCT, beginData, &(bool){true});
}

void __offlink_mend__tgt_target_data_end_mapper(MAP_PARAMETERS) { leave(CONSTRUCT, false); }
void __offlink_mend__tgt_target_data_end_nowait_mapper(MAP_PARAMETERS) { leave(CONSTRUCT, true); }
