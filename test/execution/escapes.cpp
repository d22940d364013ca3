// A function's address escapes however it leaves its table, and whatever its holder is called.

// RUN: %{prepare}
// RUN: %{as-hip} -O2
// RUN: %{as-openmp} -O2

//--- steps.cpp
#include "offload.h"
BEGIN_DEVICE
using Step = unsigned (*)(unsigned);
template <unsigned N> static DEVICE unsigned step(unsigned x) { return pressStack<30 * N>(x) + N; }
static DEVICE const Step asBytes[] = {step<1>, step<2>}, asHalves[] = {step<3>, step<4>},
                         asFloat[] = {step<5>, step<6>};
DEVICE Step copies[3];

struct ident_type {
  Step step;
};
DEVICE ident_type named = {step<7>};
DEVICE Step named_kernel_environment = step<8>;

template <class Part> static DEVICE void copyAs(Step &to, const Step &from) {
  using Aliasing [[gnu::may_alias]] = Part;
  for (unsigned i = 0; i < sizeof(Step) / sizeof(Part); ++i)
    reinterpret_cast<volatile Aliasing *>(&to)[i] = reinterpret_cast<const Aliasing *>(&from)[i];
}
END_DEVICE

KERNEL(copy) {
  copyAs<char>(copies[0], asBytes[opaque(1)]);
  copyAs<unsigned>(copies[1], asHalves[opaque(1)]);
  copyAs<double>(copies[2], asFloat[opaque(1)]);
  return 0;
}
KERNEL(callCopies) { return copies[lane % 3](lane); }
KERNEL(callNamed) { return named.step(lane) + named_kernel_environment(lane); }

int main() {
  RUN(copy);
  RUN(callCopies);
  RUN(callNamed);
}

//--- expected
// copy 0
// callCopies 51898
// callNamed 185344
