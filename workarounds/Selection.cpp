#include "workarounds/Selection.h"

#include "common/Errors.h"
#include "common/LlvmRelease.h"
#include "workarounds/Table.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool includes(Targets targets, const Triple &target) {
  return targets == Targets::All || target.isAMDGCN() ||
         (targets == Targets::Gpus && target.isNVPTX());
}

} // namespace

Selection::Selection(const Triple &target, ArrayRef<std::string> skipped) {
  for (const Workaround &row : table())
    selected.push_back(includes(row.targets, target) && !row.absentFrom.contains(release::major) &&
                       !is_contained(skipped, row.id));
}

Expected<bool> Selection::apply(ArrayRef<Repair> repairs, Module &module) const {
  bool changed = false;
  for (const Repair &repair : repairs) {
    Outcome outcome = has(repair.id) ? repair.run(module) : Outcome();
    if (Error error = toError(repair.id, outcome))
      return error;
    changed |= outcome.kind == Outcome::Applied;
  }
  return changed;
}

Error checkIds(ArrayRef<std::string> ids) {
  for (StringRef id : ids)
    if (none_of(table(), [&](const Workaround &row) { return row.id == id; }))
      return failure("there is no workaround '" + id + "'; 'offlink workarounds' lists them");
  return Error::success();
}

} // namespace offlink::workarounds
