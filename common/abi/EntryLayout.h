// The two layouts of an offload entry on a 64-bit host. This is C, so that embedded/ can use it.
#pragma once

#include <stdint.h>

/// From LLVM 20 on.
struct WideEntry {
  uint64_t reserved;
  uint16_t version, kind;
  uint32_t flags;
  void *address;
  const char *name;
  uint64_t size, data;
  void *auxiliaryAddress;
};

/// Until LLVM 19.
struct NarrowEntry {
  void *address;
  const char *name;
  uint64_t size;
  int32_t flags, data;
};

/// OpenMP's number for `kind`, which is the same in every release.
enum { openMPKindNumber = 1 };
