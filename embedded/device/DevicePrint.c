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
static struct PrintCounters earlyCounters;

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

/// Writes UTF-8. The precision counts bytes, and no character is cut short.
static void putWideText(struct Writer *writer, const uint32_t *text, int precision) {
  for (int64_t room = precision < 0 ? INT64_MAX : precision; room > 0 && *text; ++text) {
    uint32_t code = isUnicode(*text) ? *text : replacementCharacter;
    room -= utf8Length(code);
    for (int i = 0; room >= 0 && i < utf8Length(code); ++i)
      putByte(writer, utf8Byte(code, i));
  }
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
static uint64_t takeArgument(struct Arguments *arguments, bool isLong) {
  uint64_t width = isLong ? 8 : 4;
  uint64_t alignment = arguments->isVariadic ? 4 : width;
  uint64_t offset = (arguments->offset + alignment - 1) & ~(alignment - 1);
  arguments->offset = offset + width;
  if (arguments->offset > arguments->size)
    return 0;
  const uint32_t *words = (const uint32_t *)(arguments->bytes + offset);
  return isLong ? (uint64_t)words[1] << 32 | words[0] : words[0];
}

__attribute__((noinline)) static uint64_t encode(struct Writer writer, const char *format,
                                                 struct Arguments arguments) {
  putText(&writer, format, notGiven);
  for (struct Conversion next = nextConversion(format); next.letter;
       next = nextConversion(next.end)) {
    if (next.width == inArgument)
      putNumber(&writer, takeArgument(&arguments, false));
    if (next.precision == inArgument) {
      next.precision = (int)takeArgument(&arguments, false);
      putNumber(&writer, next.precision);
    }
    if (next.letter == '%')
      continue;
    uint64_t value = takeArgument(&arguments, takesEightBytes(next));
    if (next.letter != 's')
      putNumber(&writer, value);
    else if (isWide(next) && value)
      putWideText(&writer, (const uint32_t *)value, next.precision);
    else
      putText(&writer, value ? (const char *)value : "(null)", next.precision);
  }
  return writer.position;
}

/// Returns false if the host has yet to free the record's room. A lane that has room must not wait
/// for another of its wave that has none, so this stays out of its caller's loop.
__attribute__((noinline)) static bool tryWrite(struct PrintBuffer *buffer, uint64_t capacity,
                                               uint64_t start, struct PrintRecord header,
                                               const char *format, struct Arguments arguments) {
  if (start + header.size > __atomic_load_n(&buffer->printed, __ATOMIC_ACQUIRE) + capacity)
    return false;
  struct PrintRecord *record = (struct PrintRecord *)(recordsOf(buffer) + (start & (capacity - 1)));
  record->isError = header.isError;
  encode((struct Writer){recordsOf(buffer), capacity, start + sizeof header}, format, arguments);
  __atomic_store_n(&record->size, header.size, __ATOMIC_RELEASE);
  return true;
}

static uint64_t recordSize(const char *format, struct Arguments arguments) {
  return encode((struct Writer){0, 0, sizeof(struct PrintRecord) + 7}, format, arguments) & ~7UL;
}

static uint64_t fetchAndAdd(uint64_t *inDeviceMemory, uint64_t amount) {
  return __scoped_atomic_fetch_add(inDeviceMemory, amount, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

/// Nothing frees room in the image's own ring. A call that does not fit must claim none, so that a
/// failed assertion's message still may.
static bool appendEarly(bool isError, const char *format, struct Arguments arguments) {
  openNotes(&__offlink_print_mailbox)->earlyBuffer = &early.header;
  uint64_t size = recordSize(format, arguments);
  if (fetchAndAdd(&earlyCounters.reserved, 0) + size <= earlyBufferSize &&
      tryWrite(&early.header, earlyBufferSize, fetchAndAdd(&earlyCounters.reserved, size),
               (struct PrintRecord){size, isError}, format, arguments))
    return true;
  fetchAndAdd(&early.header.droppedCalls, 1);
  return false;
}

/// Returns 0, or -1 if the call was dropped.
__attribute__((noinline)) static int append(bool isError, const char *format, const char *bytes,
                                            uint64_t byteCount, bool isVariadic) {
  // Unless their address seems to escape, the back end moves the bytes from the stack to LDS.
  __asm__ volatile("" : : "v"(bytes));
  struct Arguments arguments = {bytes, byteCount, 0, isVariadic};
  struct PrintBuffer *buffer = __offlink_print_mailbox.hostBuffer;
  if (!buffer)
    return appendEarly(isError, format, arguments) ? 0 : -1;
  uint64_t size = recordSize(format, arguments);
  bool isDropped = size > printBufferSize;
  if (isDropped) {
    format = "offlink: a call of device printf did not fit in 16 MiB, and was dropped\n";
    size = recordSize(format, arguments);
  }
  struct PrintRecord header = {size, isError || isDropped};
  uint64_t start = fetchAndAdd(&buffer->counters->reserved, size);
  while (!tryWrite(buffer, printBufferSize, start, header, format, arguments))
    __builtin_amdgcn_s_sleep(127);
  return isDropped ? -1 : 0;
}

static int printList(const char *format, __builtin_va_list arguments) {
  return append(false, format, arguments, UINT64_MAX, true);
}

static int printValue(const char *format, uint64_t value) {
  return append(false, format, (const char *)&value, sizeof value, false);
}

int rpc_fprintf(void *stream, const char *format, const char *arguments, uint64_t size) {
  (void)stream;
  return append(false, format, arguments, size, false);
}

__attribute__((weak)) int __llvm_omp_vprintf(const char *format, void *arguments, uint32_t size) {
  return append(false, format, arguments, size, false);
}

__attribute__((weak)) int vprintf(const char *format, __builtin_va_list arguments) {
  return printList(format, arguments);
}

__attribute__((weak)) int printf(const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  int result = printList(format, arguments);
  __builtin_va_end(arguments);
  return result;
}

__attribute__((weak)) int puts(const char *text) { return printValue("%s\n", (uint64_t)text); }

__attribute__((weak)) int putchar(int character) {
  return printValue("%c", character) == 0 ? (unsigned char)character : -1;
}

// glibc's headers turn the functions above into these, when optimising or with _FORTIFY_SOURCE.

__attribute__((weak)) int putc(int character, void *stream) {
  return stream == stdout ? putchar(character) : -1;
}

__attribute__((weak)) int vfprintf(void *stream, const char *format, __builtin_va_list arguments) {
  return stream == stdout ? printList(format, arguments) : -1;
}

__attribute__((weak)) int __vfprintf_chk(void *stream, int level, const char *format,
                                         __builtin_va_list arguments) {
  (void)level;
  return vfprintf(stream, format, arguments);
}

__attribute__((weak)) int __vprintf_chk(int level, const char *format,
                                        __builtin_va_list arguments) {
  (void)level;
  return printList(format, arguments);
}

__attribute__((weak)) int __printf_chk(int level, const char *format, ...) {
  (void)level;
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  int result = printList(format, arguments);
  __builtin_va_end(arguments);
  return result;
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
  uint64_t end = fetchAndAdd(&buffer->counters->reserved, 0);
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
