// EXPECT(result, a, b, expression) computes the expression in a kernel, from `a` and `b` in memory.
// If it is not the result, the program says so and fails.
#pragma once

#include "mini-hip.h"

extern "C" void exit(int);

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long;
using u64 = unsigned long;
template <class T, int Count> using Vector = T __attribute__((ext_vector_type(Count)));

template <class Result, class A, class B> struct Operands {
  A a;
  B b;
  Result result;
};

template <class T, class Function> __global__ void compute(T *operands, Function function) {
  operands += __builtin_amdgcn_workitem_id_x();
  operands->result = function(operands->a, operands->b);
}

template <class Result, class A, class B, class Function>
void expect(const char *text, Result wanted, A a, B b, Function function) {
  Operands<Result, A, B> operands = {a, b}, *onDevice;
  hipMalloc(&onDevice, sizeof operands), hipMemcpy(onDevice, &operands, sizeof operands);
  compute<<<1, 1>>>(onDevice, function);
  hipMemcpy(&operands, onDevice, sizeof operands);
  if (__builtin_memcmp(&operands.result, &wanted, sizeof wanted) != 0) {
    printf("wrong: %s\n", text);
    exit(1);
  }
}

#define EXPECT(wanted, first, second, ...)                                                         \
  expect(#__VA_ARGS__, wanted, first, second,                                                      \
         [](const decltype(first) &a, const decltype(second) &b) { return __VA_ARGS__; })
