#include "embedded/device/New.h"

void *__offlink_try_new(size_t bytes) { return malloc(bytes ? bytes : 1); }

[[gnu::weak]] void *operator new(size_t bytes) { return orFail(__offlink_try_new(bytes), bytes); }
