#include "workarounds/Table.h"

#include "common/Errors.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

constexpr Workaround rows[] = {
#define WORKAROUND(name, ...) {__VA_ARGS__},
#include "workarounds/Table.def"
};

} // namespace

ArrayRef<Workaround> table() { return rows; }

Error toError(Id id, const Outcome &outcome) {
  if (outcome.kind != Outcome::CannotBeApplied)
    return Error::success();
  return failure(outcome.where + ": " + outcome.why + " [" + table()[static_cast<unsigned>(id)].id +
                 "]");
}

} // namespace offlink::workarounds
