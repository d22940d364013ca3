// The cost model: what is worth copying into each slice, and what is not.
#pragma once

#include "device/plan/Plan.h"

#include "llvm/ADT/IntEqClasses.h"

namespace offlink::device {

/// Sets the weights of all traits, and which functions are heavy and shared.
void weighFunctions(const Program &program, const Thresholds &thresholds, Sharing &sharing);

/// The private tables of functions whose copies cost too many bytes or too much work.
std::vector<NodeId> findCostlyTables(const Plan &plan);

/// Joins the slices that would repeat too much code that cannot be shared, and gives them a reason.
void joinCostlySlices(const Plan &plan, llvm::MutableArrayRef<Slice> slices,
                      llvm::IntEqClasses &classes);

} // namespace offlink::device
