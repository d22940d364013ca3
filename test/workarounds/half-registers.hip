// DEFINE: %{rdna} = -O0 --no-offload-arch=all --offload-arch=gfx1100
// RUN: %{setup} && %{run-linked} %{rdna}
// RUN: %{run-compiled} %{rdna}

#include "expect.h"

int main() { EXPECT(0x44332211U, 0x11223344U, 0, u32(__builtin_bswap64(a) >> 32)); }
