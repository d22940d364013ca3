// Reports through a GPU C library, for an OpenMP program that has one.
#include "embedded/device/Support.h"

extern "C" {
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): the library declares it so.
extern void *stdout, *stderr;
int rpc_fprintf(void *stream, const char *format, void *arguments, size_t bytes);
int fprintf(void *stream, const char *format, ...);
}

SUPPLIED void __offlink_report(const char *format, uint64_t a, uint64_t b, uint64_t c, uint64_t d,
                               uint64_t e, uint64_t f) {
  fprintf(stderr, format, a, b, c, d, e, f);
}

SUPPLIED void __offlink_stop() { __builtin_trap(); }

/// What clang 19 turns printf into. The arguments are laid out like a structure.
SUPPLIED int __llvm_omp_vprintf(const char *format, void *arguments, uint32_t bytes) {
  return rpc_fprintf(stdout, format, arguments, bytes);
}
