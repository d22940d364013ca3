// Since LLVM 20 all runtimes share one table of entries. libomptarget skips those of HIP and CUDA
// when it lists the kernels, but not when it looks one up by position, so its own must come first.
#include <stdint.h>

struct Entry {
  uint64_t reserved;
  uint16_t version, kind;
  uint32_t flags;
  uint64_t rest[5];
};

enum { openMPKind = 1 };

void __offlink_move_openmp_entries_first(struct Entry *begin, struct Entry *end) {
  for (struct Entry *entry = begin; entry != end; ++entry) {
    if (entry->kind != openMPKind)
      continue;
    struct Entry displaced = *begin;
    *begin++ = *entry;
    *entry = displaced;
  }
}
