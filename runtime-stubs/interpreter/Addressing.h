#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_ADDRESSING_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_ADDRESSING_H

#include "runtime-stubs/interpreter/Syntax.h"

namespace offlink::stubs {

/// Where each active lane's access lies in host memory. Null is past the end of a buffer resource,
/// where reads give zero and writes are dropped.
using Places = std::array<std::byte *, maxWaveSize>;

/// How a vector memory instruction forms its addresses.
struct Addressing {
  enum class Kind : uint8_t { Lds, Flat, Global, Scratch, Buffer };

  Kind kind;
  Operand vectorPart;
  Operand scalarPart;
  int32_t offset = 0;
  Operand resource;
  bool hasIndex = false;
  bool hasVectorOffset = false;

  /// Checks every active lane's access. False if one of them stopped the wave.
  bool locate(Wave &wave, unsigned size, Access access, Places &places) const;
  /// The same for an atomic. The compiler widens one on a byte or two to their word, which may
  /// pass the end of the object.
  bool locateAtomic(Wave &wave, unsigned size, Places &places) const;
};

} // namespace offlink::stubs

#endif
