// What the host does for a running kernel. The layouts are those of the ROCm device libraries.

#ifndef OFFLINK_RUNTIME_STUBS_HIP_HOSTSERVICES_H
#define OFFLINK_RUNTIME_STUBS_HIP_HOSTSERVICES_H

#include "runtime-stubs/gpu/Metadata.h"
#include "runtime-stubs/interpreter/Wave.h"

namespace offlink::stubs {

/// Requests that a wave waits for: printf, and memory for device malloc. A wave takes a packet from
/// one lock-free stack, fills in a slot for each of its lanes, and pushes it on another.
class Hostcalls {
public:
  explicit Hostcalls(Memory &memory);

  uint64_t address() const { return control.address(); }
  /// Answers the requests that are waiting, and says whether there were any.
  bool serve();

private:
  using Slot = std::array<uint64_t, 8>;

  void serveLane(uint32_t service, Slot &slot);
  void continuePrintf(Slot &slot);

  Memory &memory;
  Buffer control, headers, payloads, doorbell;
  /// A printf arrives in pieces.
  std::map<uint64_t, std::string> unfinishedMessages;
  uint64_t messageCount = 0;
};

/// For -mprintf-kind=buffered: kernels append records, and the host prints them afterwards.
class PrintfBuffer {
public:
  static constexpr uint32_t capacity = 4 << 20;

  explicit PrintfBuffer(Memory &memory);

  uint64_t address() const { return buffer.address(); }
  void flush(const Metadata &metadata);

private:
  Buffer buffer;
};

} // namespace offlink::stubs

#endif
