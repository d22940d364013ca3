// Within a workgroup, an atomic load has the same machine code as a plain one, and so has the load
// that starts a compare-and-swap loop. They are known by the code that follows them.

#ifndef OFFLINK_RUNTIME_STUBS_SANITIZER_IDIOMS_H
#define OFFLINK_RUNTIME_STUBS_SANITIZER_IDIOMS_H

#include "runtime-stubs/interpreter/Code.h"

namespace offlink::stubs {

struct Idiom {
  /// A loop repeats it on the same address and stores nothing, so a plain load would be hoisted.
  bool polls = false;
  bool leadsToCompareAndSwap = false;

  /// Of the load or atomic at `pc`.
  static Idiom at(Code &code, uint64_t pc);
};

} // namespace offlink::stubs

#endif
