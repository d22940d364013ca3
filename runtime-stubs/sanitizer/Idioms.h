// Within a workgroup, an atomic load has the same machine code as a plain one, and so has the load
// that starts a compare-and-swap loop. They are known by the code that follows them.

#ifndef OFFLINK_RUNTIME_STUBS_SANITIZER_IDIOMS_H
#define OFFLINK_RUNTIME_STUBS_SANITIZER_IDIOMS_H

#include "runtime-stubs/interpreter/Code.h"

namespace offlink::stubs {

struct Idiom {
  /// A loop repeats it on the same address and stores nothing, so a plain load would be hoisted.
  bool polls = false;
  /// Without optimisation, an atomic load's value goes through the stack, and so does its address.
  /// Such a load in a loop polls if it turns out to read a single place.
  bool mayPoll = false;
  /// On gfx942, a load or store of global memory says that it is atomic for its workgroup.
  bool hasGroupScope = false;
  bool leadsToCompareAndSwap = false;

  /// Of the load or atomic at `pc`.
  static Idiom at(Code &code, uint64_t pc);
};

} // namespace offlink::stubs

#endif
