// Each basic form of `new` has a part of its own, which is linked unless the program replaces it.
#pragma once

#include "embedded/device/Support.h"

namespace std {
enum class align_val_t : size_t {};
} // namespace std

/// These return null if the heap is full. Each exists only if its part is linked.
SUPPLIED void *__offlink_try_new(size_t bytes);
SUPPLIED void *__offlink_try_aligned_new(size_t bytes, std::align_val_t alignment);

namespace {

inline void *orFail(void *object, size_t bytes) {
  if (!object)
    fail("operator new: the device's heap has no room for %lu bytes\n", bytes);
  return object;
}

} // namespace
