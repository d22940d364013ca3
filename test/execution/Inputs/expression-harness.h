// What the kernels of random-expressions.py stand on. The program reads each thread's record from
// its input, and writes it to its output with the result in place of the operands.
#pragma once

#include "mini-hip.h"

extern "C" long read(int, void *, unsigned long), write(int, const void *, unsigned long);

#define TYPE(name, type)                                                                           \
  typedef type name;                                                                               \
  typedef type name##x2 __attribute__((ext_vector_type(2)));                                       \
  typedef type name##x3 __attribute__((ext_vector_type(3)));                                       \
  typedef type name##x4 __attribute__((ext_vector_type(4)))
TYPE(i8, signed char);
TYPE(u8, unsigned char);
TYPE(i16, short);
TYPE(u16, unsigned short);
TYPE(i32, int);
TYPE(u32, unsigned);
TYPE(i64, long);
TYPE(u64, unsigned long);
TYPE(f16, _Float16);
TYPE(f32, float);
TYPE(f64, double);
using i128 = __int128;
using u128 = unsigned __int128;

#define INLINE __device__ inline __attribute__((always_inline))

template <class T> INLINE T saturatedSum(T a, T b) {
  using Pair = T __attribute__((ext_vector_type(2)));
  return __builtin_elementwise_add_sat(Pair(a), Pair(b))[0];
}
template <class T> INLINE T saturatedDifference(T a, T b) {
  using Pair = T __attribute__((ext_vector_type(2)));
  return __builtin_elementwise_sub_sat(Pair(a), Pair(b))[0];
}
template <class T> INLINE T rotated(T a, T b) {
  constexpr unsigned last = 8 * sizeof(T) - 1;
  return a << (b & last) | a >> (-b & last);
}
INLINE f16 scaled(f16 a, int exponent) { return __builtin_ldexpf16(a, exponent); }
INLINE f32 scaled(f32 a, int exponent) { return __builtin_ldexpf(a, exponent); }
INLINE f64 scaled(f64 a, int exponent) { return __builtin_ldexp(a, exponent); }
#define OVERFLOWS(operation, T, a, b)                                                              \
  ({                                                                                               \
    T ignored;                                                                                     \
    __builtin_##operation##_overflow(a, b, &ignored);                                              \
  })

struct alignas(32) Record {
  char bytes[RECORD_BYTES];
};

#define KERNEL(name)                                                                               \
  __global__ void name(const Record *__restrict inputs, Record *__restrict outputs)
#define BEGIN_KERNEL                                                                               \
  const Record *uniform = inputs + __builtin_amdgcn_workgroup_id_x() * LANES;                      \
  const Record *lane = uniform + __builtin_amdgcn_workitem_id_x();                                 \
  Record *output = outputs + (lane - inputs)
#define FIELD(record, type, offset) (*(type *)((record)[number * GROUPS * LANES].bytes + (offset)))
#define UNIFORM(type, offset) FIELD(uniform, type, offset)
#define LANE(type, offset) FIELD(lane, type, offset)
#define CASE(place, type, ...)                                                                     \
  {                                                                                                \
    constexpr unsigned number = place;                                                             \
    FIELD(output, type, 0) = __VA_ARGS__;                                                          \
  }

template <unsigned Cases, class... Kernels> int runKernels(Kernels... kernels) {
  static Record records[Cases * GROUPS * LANES];
  Record *inputs, *outputs;
  if (read(0, records, sizeof records) != sizeof records)
    return 1;
  hipMalloc(&inputs, sizeof records), hipMalloc(&outputs, sizeof records);
  hipMemcpy(inputs, records, sizeof records), hipMemset(outputs, 0xa5, sizeof records);
  ((kernels<<<GROUPS, LANES>>>(inputs, outputs)), ...);
  hipMemcpy(records, outputs, sizeof records);
  return write(1, records, sizeof records) != sizeof records;
}
