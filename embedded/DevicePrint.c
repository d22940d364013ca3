// The device half of OpenMP's printf and assert. LLVM 19's device runtime hands both to
// rpc_fprintf, with the arguments laid out like a structure.
#include "PrintBuffer.h"

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): the host sets it.
extern struct PrintBuffer *__offlink_print_buffer;

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): the runtime declares it so.
void *stdout;

/// With a null `to`, these only count.
struct Writer {
  char *to;
  uint64_t size;
};

static void putByte(struct Writer *writer, char byte) {
  if (writer->to)
    writer->to[writer->size] = byte;
  ++writer->size;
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
};

/// An argument that the caller left out reads as 0.
static uint64_t takeArgument(struct Arguments *arguments, bool isWide) {
  uint64_t width = isWide ? 8 : 4;
  uint64_t offset = (arguments->offset + width - 1) & ~(width - 1);
  arguments->offset = offset + width;
  if (arguments->offset > arguments->size)
    return 0;
  const char *at = arguments->bytes + offset;
  return isWide ? *(const uint64_t *)at : *(const uint32_t *)at;
}

__attribute__((noinline)) static uint64_t encode(char *to, const char *format,
                                                 struct Arguments arguments) {
  struct Writer writer = {to, 0};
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
  return writer.size;
}

/// Returns the end of the record within the buffer, or 0 if it was dropped.
__attribute__((noinline)) static uint64_t append(bool isError, const char *format,
                                                 struct Arguments arguments) {
  struct PrintBuffer *buffer = __offlink_print_buffer;
  if (!buffer)
    return 0;
  uint64_t size = (sizeof(struct PrintRecord) + encode(0, format, arguments) + 7) & ~(uint64_t)7;
  uint64_t offset = __atomic_fetch_add(&buffer->reserved, size, __ATOMIC_RELAXED);
  if (offset + size > printBufferSize)
    return 0;
  struct PrintRecord *record = (struct PrintRecord *)(buffer->records + offset);
  record->isError = isError;
  encode(record->text, format, arguments);
  __atomic_store_n(&record->size, (uint32_t)size, __ATOMIC_RELEASE);
  return offset + size;
}

int rpc_fprintf(void *stream, const char *format, const char *arguments, uint64_t size) {
  (void)stream;
  return append(false, format, (struct Arguments){arguments, size, 0}) ? 0 : -1;
}

__attribute__((weak, noreturn)) void __assert_fail(const char *condition, const char *file,
                                                   unsigned line, const char *function) {
  uint64_t values[] = {(uint64_t)file, line, (uint64_t)function, (uint64_t)condition};
  uint64_t end = append(true, "%s:%lu: %s: Assertion `%s' failed.\n",
                        (struct Arguments){(const char *)values, sizeof values, 0});
  // The trap ends the process, so the host gets a few seconds to print the message.
  for (int tries = 1 << 20; end != 0 && tries > 0; --tries) {
    if (__atomic_load_n(&__offlink_print_buffer->printed, __ATOMIC_RELAXED) >= end)
      break;
    __builtin_amdgcn_s_sleep(127);
  }
  __builtin_trap();
}
