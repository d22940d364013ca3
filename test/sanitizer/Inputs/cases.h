// A program of several cases, of which its argument chooses one.
#pragma once

#include "mini-hip.h"

inline int *unwritten(size_t count) {
  int *words = nullptr;
  hipMalloc(&words, count * sizeof *words);
  return words;
}

inline int *zeros(size_t count) {
  int *words = unwritten(count);
  hipMemset(words, 0, count * sizeof *words);
  return words;
}

inline bool is(const char *chosen, const char *name) { return __builtin_strcmp(chosen, name) == 0; }
