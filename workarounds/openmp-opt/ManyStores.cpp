// For each store, the Attributor asks which other accesses to the same object can follow it. With
// the hundreds of stores that an unrolled loop makes to a local array, that is most of its time. It
// does not ask about volatile stores, so these are volatile while it runs.

#include "workarounds/openmp-opt/Repairs.h"

#include "common/ir/RuntimeMark.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

constexpr size_t mostStoresPerObject = 48;

} // namespace

std::vector<WeakVH> makeManyStoresVolatile(Module &slice) {
  MapVector<const Value *, SmallVector<StoreInst *>> storesByObject;
  for (Function &function : make_filter_range(slice, isUsersFunction))
    for (Instruction &instruction : instructions(function))
      if (auto *store = dyn_cast<StoreInst>(&instruction); store && store->isSimple())
        storesByObject[getUnderlyingObject(store->getPointerOperand())].push_back(store);
  std::vector<WeakVH> changed;
  for (const auto &stores : make_second_range(storesByObject))
    if (stores.size() > mostStoresPerObject)
      for (StoreInst *store : stores) {
        store->setVolatile(true);
        changed.emplace_back(store);
      }
  return changed;
}

Outcome makeStoresPlain(ArrayRef<WeakVH> stores) {
  for (Value *store : stores)
    if (store)
      cast<StoreInst>(store)->setVolatile(false);
  return Outcome::appliedIf(!stores.empty());
}

} // namespace offlink::workarounds
