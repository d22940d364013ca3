#include "embedded/device/New.h"

/// What malloc returned stands just before the object, for `delete`.
void *__offlink_try_aligned_new(size_t bytes, std::align_val_t alignment) {
  size_t step = __builtin_elementwise_max(static_cast<size_t>(alignment), sizeof(void *));
  char *block = bytes + step < bytes ? nullptr : static_cast<char *>(malloc(bytes + step));
  if (!block)
    return nullptr;
  char *object = __builtin_align_up(block + 1, step);
  reinterpret_cast<char **>(object)[-1] = block;
  return object;
}

[[gnu::weak]] void *operator new(size_t bytes, std::align_val_t alignment) {
  return orFail(__offlink_try_aligned_new(bytes, alignment), bytes);
}
