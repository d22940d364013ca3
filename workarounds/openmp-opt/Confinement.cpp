#include "workarounds/openmp-opt/Confinement.h"

#include "common/ir/OpenMPKernel.h"
#include "workarounds/Table.h"
#include "workarounds/openmp-opt/Repairs.h"

using namespace llvm;

namespace offlink::workarounds {

Confinement::Confinement(Module &slice, const Selection &selection, bool acrossFunctions)
    : slice(slice), selection(selection), newGuards(slice), obstacles(std::in_place),
      screens(std::in_place, slice) {
  bool maySpmdize = any_of(slice, isGenericKernel);
  if (maySpmdize && selection.has(Id::PrivateStores))
    separateResultsFromWrites(slice);
  if (maySpmdize && selection.has(Id::UnguardedCopies))
    standIns = addStandInsForCopies(slice);
  if (acrossFunctions && selection.has(Id::TargetWrites))
    obstructTargetWrites(slice, *obstacles);
  if (acrossFunctions && selection.has(Id::IndirectCalls))
    obstructIndirectCalls(slice, *obstacles);
  if (acrossFunctions && selection.has(Id::RegionsInTasks))
    obstructForkingTasks(slice, *obstacles);
  if (selection.has(Id::RecursiveVariables))
    hideRecursiveAllocations(slice, *screens);
  if (selection.has(Id::LargeVariables))
    hideLargeAllocations(slice, *screens);
  if (selection.has(Id::NullAddresses))
    spellNullsAsNumbers(slice);
  if (selection.has(Id::TailCalls))
    withdrawTailCallsBesideAllocations(slice);
  if (acrossFunctions && selection.has(Id::ArgumentMemory))
    withdrawArgumentMemory(slice);
  if (selection.has(Id::ManyStores))
    volatileStores = makeManyStoresVolatile(slice);
  if (selection.has(Id::UsersLoads))
    hideUsersLoads(slice, *screens);
  if (selection.has(Id::WorkersLoads))
    hideWorkersLoads(slice, *screens);
}

Confinement::~Confinement() {
  screens.reset();
  makeStoresPlain(volatileStores);
  if (selection.has(Id::NullAddresses))
    spellNullsAsCasts(slice);
  obstacles.reset();
  SmallVector<Instruction *> guards = newGuards.find();
  moveCopiesIntoGuards(standIns, guards);
  if (selection.has(Id::GuardBarriers))
    addBarriersBefore(guards);
  if (selection.has(Id::PrivateStores))
    repeatPrivateStores(guards);
}

} // namespace offlink::workarounds
