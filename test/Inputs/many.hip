// Defines VALUE different kernels.
#include "launch.h"
template <int n> __global__ void many(unsigned *out) { *out = scramble<30>(*out + n); }
template <class T, T... n> struct All {
  static void *table[];
};
template <class T, T... n> void *All<T, n...>::table[] = {(void *)many<n>...};
void *all = __make_integer_seq<All, int, VALUE>::table;
