// Since LLVM 20 all runtimes share one table of entries. libomptarget skips those of HIP and CUDA
// when it lists the kernels, but not when it looks one up by position, so its own must come first.
#include "common/abi/EntryLayout.h"

void __offlink_move_openmp_entries_first(struct WideEntry *begin, struct WideEntry *end) {
  for (struct WideEntry *entry = begin; entry != end; ++entry) {
    if (entry->kind != openMPKindNumber)
      continue;
    struct WideEntry displaced = *begin;
    *begin++ = *entry;
    *entry = displaced;
  }
}
