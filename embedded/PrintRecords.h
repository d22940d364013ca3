// Formats, on the host, the records that a device has written.
#pragma once

#include "PrintBuffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t takeNumber(const char **data) {
  uint64_t number;
  memcpy(&number, *data, sizeof number);
  *data += sizeof number;
  return number;
}

/// Writes a format that takes the width and the precision as arguments.
static void spellConversion(char *to, struct Conversion conversion) {
  *to++ = '%';
  for (int flag = 0; flagLetters[flag]; ++flag)
    if (conversion.flags >> flag & 1)
      *to++ = flagLetters[flag];
  int bits = isInteger(conversion) ? conversion.bits : 32;
  const char *length = bits == 8 ? "hh" : bits == 16 ? "h" : bits == 64 ? "l" : "";
  sprintf(to, "*.*%s%c", length, conversion.letter);
}

/// The host's own "%lc" would depend on its locale.
static void printWideCharacter(FILE *stream, int width, uint32_t code) {
  code = isUnicode(code) ? code : replacementCharacter;
  char text[5] = {0};
  for (int i = 0; i < utf8Length(code); ++i)
    text[i] = utf8Byte(code, i);
  fprintf(stream, "%*s", width, text);
}

static void printConversion(FILE *stream, struct Conversion conversion, const char **data) {
  int width = conversion.width == inArgument ? (int)takeNumber(data) : conversion.width;
  int precision = conversion.precision == inArgument ? (int)takeNumber(data) : conversion.precision;
  char format[sizeof flagLetters + sizeof "%*.*hhd"];
  spellConversion(format, conversion);
  if (conversion.letter == '%') {
    fputc('%', stream);
    return;
  }
  if (conversion.letter == 's') {
    fprintf(stream, format, width, precision, *data);
    *data += strlen(*data) + 1;
    return;
  }
  union {
    uint64_t bits;
    double real;
  } value = {takeNumber(data)};
  if (isReal(conversion))
    fprintf(stream, format, width, precision, value.real);
  else if (conversion.letter == 'c' && isWide(conversion) && value.bits >= 0x80)
    printWideCharacter(stream, conversion.flags & leftFlag ? -abs(width) : width, value.bits);
  else if (!isInteger(conversion) && !isOneOf(conversion.letter, "cp"))
    return;
  else if (takesEightBytes(conversion))
    fprintf(stream, format, width, precision, value.bits);
  else
    fprintf(stream, format, width, precision, (int)value.bits);
}

static void printRecord(const struct PrintRecord *record) {
  FILE *stream = record->isError ? stderr : stdout;
  if (record->isError)
    fflush(stdout);
  const char *format = (const char *)(record + 1);
  const char *data = format + strlen(format) + 1;
  flockfile(stream);
  for (struct Conversion next = {.letter = '%'}; next.letter; format = next.end) {
    next = nextConversion(format);
    fwrite(format, 1, next.begin - format, stream);
    if (next.letter)
      printConversion(stream, next, &data);
  }
  funlockfile(stream);
}

/// Prints the records that are complete, and frees their room. It goes round at most once, since
/// the device may keep up with it.
static void drain(struct PrintBuffer *buffer, uint64_t capacity) {
  char *records = recordsOf(buffer);
  for (uint64_t end = buffer->printed + capacity; buffer->printed < end;) {
    uint64_t start = buffer->printed & (capacity - 1);
    struct PrintRecord *record = (struct PrintRecord *)(records + start);
    uint64_t size = __atomic_load_n(&record->size, __ATOMIC_ACQUIRE);
    char *copy = size ? malloc(size) : NULL;
    if (!copy)
      break;
    uint64_t beforeEnd = size < capacity - start ? size : capacity - start;
    memcpy(copy, record, beforeEnd);
    memcpy(copy + beforeEnd, records, size - beforeEnd);
    printRecord((struct PrintRecord *)copy);
    free(copy);
    memset(record, 0, beforeEnd);
    memset(records, 0, size - beforeEnd);
    __atomic_store_n(&buffer->printed, buffer->printed + size, __ATOMIC_RELEASE);
  }
}
