#ifndef OFFLINK_RUNTIME_STUBS_HSA_HANDLES_H
#define OFFLINK_RUNTIME_STUBS_HSA_HANDLES_H

#include "runtime-stubs/gpu/Gpu.h"

#include <chrono>
#include <cstring>
#include <hsa/hsa_ext_amd.h>

namespace offlink::stubs {

constexpr hsa_agent_t hostAgent = {1}, gpuAgent = {2};

/// Most handles are the address of the object behind them.
template <class T, class Handle> T &objectOf(Handle handle) { return *pointerTo<T>(handle.handle); }

/// Answers a query. The type is spelled out, since the caller's buffer has exactly its size.
template <class T> hsa_status_t answer(void *out, const std::type_identity_t<T> &value) {
  std::memcpy(out, &value, sizeof value);
  return HSA_STATUS_SUCCESS;
}

/// Fills `size` bytes, with zeros after the text.
inline hsa_status_t answerText(void *out, const std::string &text, size_t size) {
  std::memset(out, 0, size);
  text.copy(static_cast<char *>(out), size);
  return HSA_STATUS_SUCCESS;
}

/// Calls back for each item, until that gives anything but success.
template <class Items, class F> hsa_status_t iterate(const Items &items, F callback) {
  for (const auto &item : items)
    if (hsa_status_t status = callback(item); status != HSA_STATUS_SUCCESS)
      return status;
  return HSA_STATUS_SUCCESS;
}

/// The system's clock, in nanoseconds.
constexpr uint64_t timestampFrequency = 1'000'000'000;
inline uint64_t timestamp() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace offlink::stubs

#endif
