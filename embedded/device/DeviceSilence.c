// Stands in for DevicePrint.c in a program that never prints. The runtime still has messages of its
// own, just before it traps, which the optimiser cannot always remove.

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): the runtime declares it so.
__attribute__((weak)) void *stdout;

int rpc_fprintf(void *stream, const char *format, const char *arguments, unsigned long size) {
  (void)stream, (void)format, (void)arguments, (void)size;
  return -1;
}

__attribute__((weak)) int vprintf(const char *format, __builtin_va_list arguments) {
  (void)format, (void)arguments;
  return -1;
}
