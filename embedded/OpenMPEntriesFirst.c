// Since LLVM 20 all runtimes share one table of entries. libomptarget skips those of HIP and CUDA
// when it lists the kernels, but not when it looks one up by position, so its own must come first.
#include "common/abi/EntryLayout.h"

void __offlink_move_openmp_entries_first(struct SharedTableEntry *begin,
                                         struct SharedTableEntry *end) {
  for (struct SharedTableEntry *entry = begin; entry != end; ++entry) {
    if (entry->kind != openMPKindNumber)
      continue;
    struct SharedTableEntry displaced = *begin;
    *begin++ = *entry;
    *entry = displaced;
  }
}
