// The handlers of -fsanitize=undefined. Each reports a place once. Its "_abort" twin, for
// -fno-sanitize-recover, also stops the kernel.
#include "embedded/device/Support.h"

namespace {

/// The data of each check begins with this.
struct Place {
  const char *file;
  uint32_t line, column;
};

struct Type {
  uint16_t kind, details;
  char spelling[1];
};

/// That of the checks of arithmetic goes on with the type of the first operand.
struct TypedPlace : Place {
  const Type *type;
};

/// An operand, or its address if it is wider.
using Operand = uintptr_t;

void reportOnce(Place *place, const char *problem, const char *type, bool stops) {
  constexpr uint32_t reported = 1U << 31;
  uint32_t column = __atomic_fetch_or(&place->column, reported, __ATOMIC_RELAXED);
  // Each lane that stops the kernel must report, or it might cut off the lane that does.
  if (stops || column < reported)
    report("%s:%lu:%lu: runtime error: %s%s\n", place->file ? place->file : "<unknown>",
           place->line, column & ~reported, problem, type);
  if (stops)
    __offlink_stop();
}

} // namespace

#define HANDLER(name, problem, type, ...)                                                          \
  SUPPLIED void __ubsan_handle_##name(__VA_ARGS__) { reportOnce(place, problem, type, false); }    \
  SUPPLIED void __ubsan_handle_##name##_abort(__VA_ARGS__) {                                       \
    reportOnce(place, problem, type, true);                                                        \
  }
#define PLAIN(name, problem, ...)                                                                  \
  HANDLER(name, problem, "", Place *place __VA_OPT__(, ) __VA_ARGS__)
#define TYPED(name, problem, ...)                                                                  \
  HANDLER(name, problem " ", place->type->spelling, TypedPlace *place, __VA_ARGS__)

TYPED(add_overflow, "an addition overflows", Operand, Operand)
TYPED(sub_overflow, "a subtraction overflows", Operand, Operand)
TYPED(mul_overflow, "a multiplication overflows", Operand, Operand)
TYPED(negate_overflow, "a negation overflows", Operand)
TYPED(divrem_overflow, "a division is by zero, or overflows", Operand, Operand)
TYPED(shift_out_of_bounds, "a shift is out of range for", Operand, Operand)
TYPED(out_of_bounds, "an index is out of bounds for", Operand)
TYPED(vla_bound_not_positive, "the length is not positive for an array, in", Operand)
TYPED(float_cast_overflow, "a conversion is out of range, from", Operand)
TYPED(load_invalid_value, "a load gives no valid value of", Operand)
TYPED(implicit_conversion, "an implicit conversion changes a value of", Operand, Operand)
TYPED(type_mismatch_v1, "an address is null, misaligned or too small for", Operand)
TYPED(function_type_mismatch, "a function is not of the type", Operand)
PLAIN(alignment_assumption, "an assumed alignment does not hold", Operand, Operand, Operand)
PLAIN(pointer_overflow, "pointer arithmetic overflows or involves null", Operand, Operand)
PLAIN(invalid_builtin, "a builtin has an invalid argument")
PLAIN(nonnull_arg, "null is passed for a nonnull parameter")
PLAIN(nullability_arg, "null is passed for a _Nonnull parameter")
HANDLER(nonnull_return_v1, "a returns_nonnull function returns null", "", void *, Place *place)
HANDLER(nullability_return_v1, "a _Nonnull function returns null", "", void *, Place *place)

SUPPLIED void __ubsan_handle_builtin_unreachable(Place *place) {
  reportOnce(place, "an unreachable point is reached", "", true);
}

SUPPLIED void __ubsan_handle_missing_return(Place *place) {
  reportOnce(place, "a function ends without returning its value", "", true);
}

// The check of dynamic types needs the host's type information, so it passes everything.
SUPPLIED const uintptr_t __ubsan_vptr_type_cache[128] = {};
SUPPLIED void __ubsan_handle_dynamic_type_cache_miss(void *, Operand, Operand) {}
SUPPLIED void __ubsan_handle_dynamic_type_cache_miss_abort(void *, Operand, Operand) {}
