// The device half of OpenMP's printf and assert. Clang 19 turns printf into __llvm_omp_vprintf,
// with the arguments laid out like a structure, and later releases leave it variadic. LLVM's own
// device runtimes define those two themselves, and call rpc_fprintf (19) or vprintf (21).
#include "embedded/PrintBuffer.h"

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): the runtime passes no context.
extern struct PrintMailbox __offlink_print_mailbox;
static struct {
  struct PrintBuffer header;
  char records[earlyBufferSize];
} early;

void *stdout;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

/// With null `records`, these only count.
struct Writer {
  char *records;
  uint64_t capacity, position;
};

static void putByte(struct Writer *writer, char byte) {
  if (writer->records)
    writer->records[writer->position & (writer->capacity - 1)] = byte;
  ++writer->position;
}

static void putText(struct Writer *writer, const char *text, int precision) {
  for (int i = 0; (precision < 0 || i < precision) && text[i]; ++i)
    putByte(writer, text[i]);
  putByte(writer, 0);
}

static void putNumber(struct Writer *writer, uint64_t number) {
  for (int shift = 0; shift < 64; shift += 8)
    putByte(writer, (char)(number >> shift));
}

struct Arguments {
  const char *bytes;
  uint64_t size, offset;
  /// AMDGPU aligns every variadic argument to 4 bytes.
  bool isVariadic;
};

/// An argument that the caller left out reads as 0.
static uint64_t takeArgument(struct Arguments *arguments, bool isWide) {
  uint64_t width = isWide ? 8 : 4;
  uint64_t alignment = arguments->isVariadic ? 4 : width;
  uint64_t offset = (arguments->offset + alignment - 1) & ~(alignment - 1);
  arguments->offset = offset + width;
  if (arguments->offset > arguments->size)
    return 0;
  const uint32_t *words = (const uint32_t *)(arguments->bytes + offset);
  return isWide ? (uint64_t)words[1] << 32 | words[0] : words[0];
}

__attribute__((noinline)) static uint64_t encode(struct Writer writer, const char *format,
                                                 struct Arguments arguments) {
  putText(&writer, format, noPrecision);
  for (struct Conversion next = nextConversion(format); next.letter;
       next = nextConversion(next.end)) {
    int star = 0;
    for (int i = 0; i < next.stars; ++i) {
      star = (int)takeArgument(&arguments, false);
      putNumber(&writer, star);
    }
    if (next.letter == '%')
      continue;
    uint64_t value = takeArgument(&arguments, next.isWide);
    if (next.letter == 's')
      putText(&writer, value ? (const char *)value : "(null)",
              next.precision == starPrecision ? star : next.precision);
    else
      putNumber(&writer, value);
  }
  return writer.position;
}

/// Returns the position of the record's end, or 0 if there is no room for it. A lane that has got
/// room must not wait for another of its wave that has not, so this stays out of its caller's loop.
__attribute__((noinline)) static uint64_t tryAppend(struct PrintBuffer *buffer, uint64_t capacity,
                                                    struct PrintRecord header, const char *format,
                                                    struct Arguments arguments) {
  if (__atomic_load_n(&buffer->taken, __ATOMIC_RELAXED) + header.size > capacity)
    return 0;
  if (__atomic_add_fetch(&buffer->taken, header.size, __ATOMIC_ACQUIRE) > capacity) {
    __atomic_fetch_add(&buffer->taken, -(uint64_t)header.size, __ATOMIC_RELAXED);
    return 0;
  }
  uint64_t start = __atomic_fetch_add(&buffer->reserved, header.size, __ATOMIC_RELAXED);
  struct PrintRecord *record = (struct PrintRecord *)(recordsOf(buffer) + (start & (capacity - 1)));
  record->isError = header.isError;
  encode((struct Writer){recordsOf(buffer), capacity, start + sizeof header}, format, arguments);
  __atomic_store_n(&record->size, header.size, __ATOMIC_RELEASE);
  return start + header.size;
}

/// Returns the position of the record's end, or 0 if it was dropped.
__attribute__((noinline)) static uint64_t
append(bool isError, const char *format, const char *bytes, uint64_t byteCount, bool isVariadic) {
  // Unless their address seems to escape, the back end moves the bytes from the stack to LDS.
  __asm__ volatile("" : : "v"(bytes));
  struct Arguments arguments = {bytes, byteCount, 0, isVariadic};
  struct PrintBuffer *buffer = __offlink_print_mailbox.hostBuffer;
  bool isEarly = !buffer;
  if (isEarly)
    buffer = __offlink_print_mailbox.earlyBuffer = &early.header;
  uint64_t capacity = isEarly ? earlyBufferSize : printBufferSize;
  uint64_t size =
      encode((struct Writer){0, 0, sizeof(struct PrintRecord) + 7}, format, arguments) & ~7UL;
  for (bool mayFit = size <= capacity; mayFit; mayFit = !isEarly) {
    uint64_t end =
        tryAppend(buffer, capacity, (struct PrintRecord){size, isError}, format, arguments);
    if (end)
      return end;
    __builtin_amdgcn_s_sleep(127);
  }
  __atomic_fetch_add(&buffer->droppedCalls, 1, __ATOMIC_RELAXED);
  return 0;
}

int rpc_fprintf(void *stream, const char *format, const char *arguments, uint64_t size) {
  (void)stream;
  return append(false, format, arguments, size, false) ? 0 : -1;
}

__attribute__((weak)) int vprintf(const char *format, __builtin_va_list arguments) {
  return append(false, format, arguments, UINT64_MAX, true) ? 0 : -1;
}

__attribute__((weak)) int __llvm_omp_vprintf(const char *format, void *arguments, uint32_t size) {
  return append(false, format, arguments, size, false) ? 0 : -1;
}

__attribute__((weak)) int printf(const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  uint64_t end = append(false, format, arguments, UINT64_MAX, true);
  __builtin_va_end(arguments);
  return end ? 0 : -1;
}

void __offlink_report(const char *format, uint64_t a, uint64_t b, uint64_t c, uint64_t d,
                      uint64_t e, uint64_t f) {
  uint64_t values[] = {a, b, c, d, e, f};
  append(true, format, (const char *)values, sizeof values, false);
}

__attribute__((noreturn)) void __offlink_stop(void) {
  struct PrintBuffer *buffer = __offlink_print_mailbox.hostBuffer;
  // A trap would end the process unheard, so the host ends it when it finds the message.
  if (!buffer) {
    early.header.hasFailed = true;
    __builtin_amdgcn_endpgm();
  }
  uint64_t end = __atomic_load_n(&buffer->reserved, __ATOMIC_RELAXED);
  while (__atomic_load_n(&buffer->printed, __ATOMIC_RELAXED) < end)
    __builtin_amdgcn_s_sleep(127);
  __builtin_trap();
}

__attribute__((weak, noreturn)) void __assert_fail(const char *condition, const char *file,
                                                   unsigned line, const char *function) {
  __offlink_report("%s:%lu: %s: Assertion `%s' failed.\n", (uint64_t)file, line, (uint64_t)function,
                   (uint64_t)condition, 0, 0);
  __offlink_stop();
}
