// The other forms of `new` lead to the program's own. OpenMP's headers allow none.

// RUN: %{split} && %{hip} %{offlink} -O2 -I%S/../execution/Inputs -x hip replaced.cpp -lamdhip64 -o program
// RUN: timeout 60 %{offlink-run} ./program | grep -x "fromPool 128"

//--- replaced.cpp
#include "offload.h"

using Size = decltype(sizeof 0);
namespace std {
struct nothrow_t {};
} // namespace std

BEGIN_DEVICE
DEVICE unsigned long pool[lanes * 4];
DEVICE unsigned long usedWords;

DEVICE NOINLINE void *operator new(Size bytes) {
  return pool + __atomic_fetch_add(&usedWords, bytes / sizeof *pool, __ATOMIC_RELAXED);
}
DEVICE void *operator new[](Size, const std::nothrow_t &) noexcept;
END_DEVICE

KERNEL(fromPool) {
  void *object = opaque(operator new[](16, std::nothrow_t()));
  return object >= pool && object < pool + lanes * 4;
}

int main() { RUN(fromPool); }
