#include "workarounds/backend/EveryBackEnd.h"

#include "common/Errors.h"
#include "workarounds/Table.h"
#include "workarounds/backend/Repairs.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/InitializePasses.h"
#include "llvm/PassRegistry.h"

using namespace llvm;

namespace offlink::workarounds {

ArrayRef<Repair> lastRepairsOfIr() {
  // One that hides a value may spare a later one its work.
  static constexpr Repair repairs[] = {
      {Id::OtherProcessors, dropCodeForOtherProcessors},
      {Id::WideUnsignedDivision, divideWideNumbersNearMaximum},
      {Id::UnsignedDivision, divideWordsNearMaximum},
      {Id::FloatDivision, divideLargeNumbersExactly},
      {Id::DivisionByMinusOne, negateForMinusOne},
      {Id::MaskedMultiplyAdd, keepMasksOfFactors},
      {Id::Carries, keepCarries},
      {Id::NarrowAtomics, makeNarrowAtomicsPerLane},
      {Id::InnerConditions, testConditionsInOwnLoop},
      {Id::DotProducts, allowOnlyPlainDotProducts},
      {Id::DotProductWords, allowOnlyParallelDotProducts},
      {Id::SignBytes, keepSignBytes},
      {Id::LeadingZeros, countNarrowLeadingZeros},
      {Id::InfiniteFractions, keepFractionsOfInfinity},
      {Id::NegativeZeroHalves, keepNegativeZeroHalves},
      {Id::SubtractionFromZero, keepSubtractionsFromZero},
      {Id::OverflowingProducts, widenOverflowingProducts},
      {Id::HalfRegisters, allocateWholeRegisters},
      {Id::UnsignedDistances, keepLargeDistances},
  };
  return repairs;
}

const std::array<MachineRepair, machineRepairCount> &machineRepairs() {
  static constexpr std::array repairs = {
      MachineRepair{Id::NegativeZeroProducts, "si-fix-sgpr-copies", keepNegativeZeroProducts},
      MachineRepair{Id::Fences, "machine-sink", markFencesAsStores, unmarkFences},
      MachineRepair{Id::OrFolding, "si-fold-operands", foldOrWithAllOnes},
      MachineRepair{Id::ShiftedHalves, "si-peephole-sdwa", keepShiftedHalves},
      MachineRepair{Id::JoiningBlocks, "si-fix-vgpr-copies", joinLanesBeforeSpills},
      MachineRepair{Id::StackCarries, "si-optimize-exec-masking", keepCarriesOfStackAddresses},
      MachineRepair{Id::LongBranches, "amdgpu-pre-ra-long-branch-reg", forbidBranchRegisters,
                    allowBranchRegisters},
  };
  return repairs;
}

void MachineRepair::runBefore(MachineFunction &function) const {
  if (Error error = toError(id, before(function)))
    function.getFunction().getContext().emitError(toString(std::move(error)));
}

Error checkMachinePasses(const Selection &selection) {
  initializeCodeGen(*PassRegistry::getPassRegistry());
  for (const MachineRepair &repair : machineRepairs())
    if (selection.has(repair.id) && !Pass::lookupPassInfo(repair.pass))
      return failure("this LLVM's code generator lacks the pass " + repair.pass +
                     ", which offlink hooks into");
  return Error::success();
}

} // namespace offlink::workarounds
