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

/// Writes out the "*" of a conversion, and drops the modifiers that mean other types on the host.
static void resolveConversion(char *to, size_t size, struct Conversion conversion,
                              const char **data) {
  const char *limit = to + size - sizeof "-2147483648d";
  for (const char *from = conversion.begin; from != conversion.end - 1; ++from) {
    bool isDropped = *from == 'L' || (*from == 'l' && isOneOf(conversion.letter, "cs"));
    int star = *from == '*' ? (int)takeNumber(data) : 0;
    if (to >= limit || isDropped)
      continue;
    if (*from != '*')
      *to++ = *from;
    else if (star < 0 && from[-1] == '.')
      --to;
    else
      to += sprintf(to, "%d", star);
  }
  to[0] = conversion.letter;
  to[1] = 0;
}

static void printConversion(FILE *stream, struct Conversion conversion, const char **data) {
  char format[64];
  resolveConversion(format, sizeof format, conversion, data);
  if (conversion.letter == '%') {
    fputc('%', stream);
    return;
  }
  if (conversion.letter == 's') {
    fprintf(stream, format, *data);
    *data += strlen(*data) + 1;
    return;
  }
  union {
    uint64_t bits;
    double real;
  } value = {takeNumber(data)};
  if (isOneOf(conversion.letter, "aAeEfFgG"))
    fprintf(stream, format, value.real);
  else if (isOneOf(conversion.letter, "bBcdiopuxX") && conversion.isWide)
    fprintf(stream, format, value.bits);
  else if (isOneOf(conversion.letter, "bBcdiouxX"))
    fprintf(stream, format, (int)value.bits);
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

/// Prints the records that are complete, and frees their room.
static void drain(struct PrintBuffer *buffer, uint64_t capacity) {
  char *records = recordsOf(buffer);
  for (uint64_t end = __atomic_load_n(&buffer->reserved, __ATOMIC_RELAXED);
       buffer->printed < end;) {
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
    __atomic_fetch_sub(&buffer->taken, size, __ATOMIC_RELEASE);
  }
  uint64_t dropped = __atomic_load_n(&buffer->droppedCalls, __ATOMIC_RELAXED);
  if (dropped) {
    __atomic_fetch_sub(&buffer->droppedCalls, dropped, __ATOMIC_RELAXED);
    fprintf(stderr,
            "offlink: %lu calls of device printf did not fit in %lu MiB, and were dropped\n",
            dropped, capacity >> 20);
  }
}
