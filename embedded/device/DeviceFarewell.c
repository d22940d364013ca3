// The last destructor of an image that has others. The host's ring is freed right after it, so the
// host must have printed all of it, and have stopped reading.
#include "embedded/PrintBuffer.h"

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): the host sets it.
extern struct PrintMailbox __offlink_print_mailbox;

__attribute__((constructor)) static void announce(void) {
  openNotes(&__offlink_print_mailbox)->hasFarewell = true;
}

__attribute__((destructor(101))) static void leave(void) {
  struct PrintBuffer *buffer = __offlink_print_mailbox.hostBuffer;
  if (!buffer || __scoped_atomic_add_fetch(&buffer->counters->endedImages, 1, __ATOMIC_ACQ_REL,
                                           __MEMORY_SCOPE_DEVICE) != buffer->farewells)
    return;
  __atomic_store_n(&buffer->haveEnded, true, __ATOMIC_RELEASE);
  while (!__atomic_load_n(&buffer->isLeft, __ATOMIC_RELAXED))
    __builtin_amdgcn_s_sleep(127);
}
