// Clang globalizes only the named local variables that it sees a region capture. A temporary, a
// by-value parameter or the object of a member function stays on the stack, where a region's
// threads each find their own memory instead. Here an object is globalized unless regions are
// proved not to use it.
//
// One that they only read may stay if its kernel is SPMDized, as every thread then builds its own
// copy.

#include "workarounds/clang/SharedObjects.h"

#include "workarounds/clang/Globalize.h"
#include "workarounds/clang/RegionAccess.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome globalizeSharedObjects(Module &slice, bool alsoThoseRead, bool &leavesReadObjects) {
  Outcome outcome;
  Flattener flattener;
  // Moving an object may copy a function, with objects of its own.
  while (outcome.kind != Outcome::CannotBeApplied) {
    SmallVector<Value *> objects;
    MapVector<Value *, RegionAccess> accesses = findRegionAccesses(slice);
    for (auto [object, access] : accesses)
      if (alsoThoseRead || access == RegionAccess::MayWrite)
        objects.push_back(object);
    leavesReadObjects = objects.size() < accesses.size();
    size_t functions = slice.size();
    outcome |= globalize(objects, slice, flattener);
    if (slice.size() == functions)
      break;
  }
  return outcome;
}

} // namespace offlink::workarounds
