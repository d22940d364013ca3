#include "workarounds/Table.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

constexpr Workaround rows[] = {
#define WORKAROUND(name, ...) {__VA_ARGS__},
#include "workarounds/Table.def"
};

} // namespace

ArrayRef<Workaround> table() { return rows; }

} // namespace offlink::workarounds
