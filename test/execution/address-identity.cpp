// An address that one kernel stores is the one that another kernel takes.

// RUN: %{prepare}
// RUN: %{as-hip} -O2
// RUN: %{as-openmp} -O2

//--- things.h
#include "offload.h"
using Function = unsigned (*)(unsigned);
BEGIN_DEVICE
struct Addresses {
  const void *variable, *constant, *localConstant, *throughConstant;
  Function plain, inlined, instantiated, hidden;
};
extern DEVICE unsigned variable;
extern DEVICE const unsigned constant[2];
extern DEVICE const unsigned *const pointsAtConstant;
extern DEVICE Addresses stored;
DEVICE unsigned plain(unsigned), twin(unsigned);
DEVICE Function findHidden();
DEVICE bool isStored(Function);
DEVICE inline unsigned inlined(unsigned x) { return x + 2; }
template <unsigned N> DEVICE unsigned instantiated(unsigned x) { return x + N; }

DEVICE inline Addresses takeAddresses() {
  static const unsigned localConstant = 9;
  return {&variable, &constant[1], &localConstant,  pointsAtConstant,
          plain,     inlined,      instantiated<3>, findHidden()};
}
END_DEVICE

//--- first.cpp
#include "things.h"
BEGIN_DEVICE
DEVICE unsigned variable;
DEVICE const unsigned constant[2] = {4, 5};
DEVICE const unsigned *const pointsAtConstant = &constant[1];
DEVICE Addresses stored;
DEVICE unsigned plain(unsigned x) { return x + 1; }
DEVICE unsigned twin(unsigned x) { return x + 1; }
static DEVICE unsigned hidden(unsigned x) { return x + 4; }
DEVICE Function findHidden() { return hidden; }
DEVICE NOINLINE bool isStored(Function function) { return function == stored.plain; }
END_DEVICE

KERNEL(store) {
  if (lane == 0)
    stored = takeAddresses();
  return plain(0) + hidden(0) + constant[1];
}

//--- second.cpp
#include "things.h"

// Each of the ten comparisons gives one digit.
KERNEL(compare) {
  Addresses own = takeAddresses();
  bool results[] = {own.variable == stored.variable,
                    own.constant == stored.constant,
                    own.localConstant == stored.localConstant,
                    own.constant == stored.throughConstant,
                    own.throughConstant == stored.constant,
                    own.plain == stored.plain,
                    own.inlined == stored.inlined,
                    own.instantiated == stored.instantiated,
                    own.hidden == stored.hidden,
                    twin != stored.plain};
  unsigned digits = 0;
  for (bool result : results)
    digits = 10 * digits + result;
  return lane ? 0 : digits;
}
KERNEL(call) { return stored.plain(stored.inlined(stored.instantiated(stored.hidden(0)))); }
KERNEL(pass) { return isStored(plain) + 2 * isStored(twin) + plain(3) + twin(3); }

int main() {
  RUN(store);
  RUN(compare);
  RUN(call);
  RUN(pass);
}

//--- expected
// store 1280
// compare 1111111111
// call 1280
// pass 1152
