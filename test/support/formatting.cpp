// snprintf and its family write what the host's do, for seeded formats and values.

// RUN: %{split} && %{agree} -O2 && grep -x "3072 agree" expected

//--- formatting.cpp
#include "offload.h"

#ifdef __HIP__
#define BOTH __host__ __device__
#else
#define BOTH
#endif
using Word = unsigned long;
#ifndef ROUNDS
#define ROUNDS 24
#endif

extern "C" char *setlocale(int category, const char *name) noexcept;

BEGIN_DEVICE
// These names keep clear of whatever <stdio.h> declares.
extern "C" {
BOTH int bounded(char *, Word, const char *, ...) __asm__("snprintf");
BOTH int unbounded(char *, const char *, ...) __asm__("sprintf");
}

struct Result {
  char format[32], text[1200];
  int length;
  Word value, stored;
};
DEVICE Result results[lanes];

struct Random {
  Word state;
  BOTH Word next() {
    state = state * 6364136223846793005 + 1442695040888963407;
    return (state ^ state >> 29) * 0x9e3779b97f4a7c15 ^ state >> 32;
  }
  BOTH int below(int limit) { return (next() >> 33) % limit; }
};

/// Any bits, ties, runs of nines, and the ends of the range.
BOTH double anyReal(Random &random) {
  static constexpr double edges[] = {0.0,
                                     -0.0,
                                     __builtin_inf(),
                                     -__builtin_nan(""),
                                     0x1p-1074,
                                     0x1.fffffffffffffp-1022,
                                     0x1.fffffffffffffp1023,
                                     0x1.08p0,
                                     0x1.f8p0,
                                     9.9999996,
                                     0.000099999999,
                                     999999999.75,
                                     1e23,
                                     0.5};
  switch (random.below(5)) {
  case 0:
    return edges[random.below(sizeof edges / sizeof *edges)];
  case 1:
    return __builtin_bit_cast(double, random.next());
  case 2:
    return random.below(4000) * 0x1p-4;
  default:
    Word digits = random.next() & 0x800fffffffffffff;
    return __builtin_bit_cast(double, digits | Word(993 + random.below(70)) << 52);
  }
}

BOTH void append(char *&to, const char *text) {
  while (*text)
    *to++ = *text++;
}

/// Returns the conversion's letter. The width and the precision are arguments.
BOTH char writeFormat(char *to, Random &random, bool &isLong) {
  static constexpr char lengths[][3] = {"", "h", "hh", "l", "ll", "j", "z", "t"};
  const char letters[] = "diuoxXbBeEfFgGaAefgacspn";
  int index = random.below(sizeof letters - 1), length = random.below(8);
  char letter = letters[index];
  append(to, "<%");
  // glibc drops the zeros of "%#g" when rounding moves it to the other notation.
  for (const char *flag = (letter | 32) == 'g' ? "-+ 0" : "-+ #0"; *flag; ++flag)
    if (random.below(4) == 0)
      *to++ = *flag;
  append(to, "*.*");
  isLong = length >= 3;
  append(to, index < 8 || letter == 'n' ? lengths[length] : isLong && letter != 'p' ? "l" : "");
  *to++ = letter;
  append(to, ">%%");
  return letter;
}

BOTH void compute(Result &result, Word seed) {
  Random random = {seed * 0x2545f4914f6cdd1d};
  bool isLong;
  result = {};
  char letter = writeFormat(result.format, random, isLong);
  int width = random.below(50) - 20;
  int precision = random.below(30) == 0 ? random.below(800) : random.below(24) - 5;
  Word size = random.below(8) == 0 ? random.below(12) : sizeof result.text;
  auto format = [&](auto value) {
    result.length = bounded(result.text, size, result.format, width, precision, value);
  };
  const wchar_t *wide = L"a\u00e9\u20ac\U0001f600z";
  int shift = random.below(65);
  result.value = shift == 64 ? 0 : random.next() >> shift;
  if (char lower = letter | 32; lower == 'a' || (lower >= 'e' && lower <= 'g')) {
    result.value = __builtin_bit_cast(Word, anyReal(random));
    format(__builtin_bit_cast(double, result.value));
  } else if (letter == 's')
    isLong ? format(wide + shift % 6) : format(shift % 4 ? "some text" : nullptr);
  else if (letter == 'c')
    format(isLong ? wide[shift % 5] : shift * 3);
  else if (letter == 'n')
    result.stored = -1, format(&result.stored);
  else
    isLong || letter == 'p' ? format(result.value) : format(int(result.value));
}

/// Written widths and precisions, several arguments, and what cannot be formatted.
BOTH void computeWritten(Result &result) {
  result = {};
  int length = unbounded(result.text, "%d %08.3f %-5s|%.0e %lu %.f %#o %010p %S %C", -1, 2.0005,
                         "ab", 25.0, -1UL, 0.5, 0, 16UL, L"\u00e9", L'\u20ac');
  result.length = unbounded(result.text + length, " %d %d %d", bounded(nullptr, 0, "%70000d", 1),
                            bounded(nullptr, 0, "%lc", 0xd800), bounded(nullptr, 0, "%"));
}

DEVICE Word firstSeed;
BOTH void computeSeed(Result &result, Word seed) {
  seed == 0 ? computeWritten(result) : compute(result, seed);
}
END_DEVICE

KERNEL(computeAll) { return computeSeed(results[lane], firstSeed + lane), 1; }

int main() {
  const int characterType = 0;
  if (!setlocale(characterType, "C.UTF-8"))
    return 1;
  unsigned agreed = 0;
  for (Word first = 0; first < ROUNDS * lanes; first += lanes) {
    WRITE_FROM_HOST(firstSeed, first);
    computeAll();
    static Result all[lanes], wanted;
    READ_FROM_HOST(results, all);
    for (unsigned lane = 0; lane < lanes; ++lane) {
      const Result &got = all[lane];
      computeSeed(wanted, first + lane);
      if (__builtin_memcmp(got.text, wanted.text, sizeof got.text) == 0 &&
          got.length == wanted.length && got.stored == wanted.stored)
        ++agreed;
      else
        printf("seed %lu, %s of %#lx: %s (%d) for %s (%d)\n", first + lane, wanted.format,
               wanted.value, got.text, got.length, wanted.text, wanted.length);
    }
  }
  printf("%u agree\n", agreed);
}
