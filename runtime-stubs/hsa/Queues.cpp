// Queues of AQL packets. Ringing the doorbell runs all that are ready, on the caller's thread.

#include "runtime-stubs/hsa/Signal.h"

#include <hsa/amd_hsa_queue.h>

using namespace offlink::stubs;

namespace {

/// AMD's own packet, which waits until a signal's masked value meets a condition.
struct BarrierValuePacket {
  uint64_t header;
  hsa_signal_t signal;
  hsa_signal_value_t value, mask;
  uint32_t condition;
};

union Packet {
  uint16_t header;
  hsa_kernel_dispatch_packet_t dispatch;
  hsa_barrier_and_packet_t barrier;
  BarrierValuePacket barrierValue;
};

class Queue {
public:
  Queue(uint32_t size, hsa_queue_type32_t type)
      : ring(Gpu::get().memory, size * sizeof(Packet)), doorbell(0) {
    shared.hsa_queue = {.type = type,
                        .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
                        .base_address = ring.data(),
                        .doorbell_signal = doorbell.handle(),
                        .size = size,
                        .id = ring.address()};
    shared.group_segment_aperture_base_hi = sharedAperture >> 32;
    shared.private_segment_aperture_base_hi = privateAperture >> 32;
    for (Packet &packet : std::span(ring.data<Packet>(), size))
      packet.header = HSA_PACKET_TYPE_INVALID;
    doorbell.ringsFor([this] { runReadyPackets(); });
    Gpu::get().memory.attach({addressOf(&shared), sizeof shared, MemoryKind::Host});
  }
  Queue(const Queue &) = delete;
  Queue &operator=(const Queue &) = delete;
  ~Queue() { Gpu::get().memory.detach(&shared); }

  static Queue &of(const hsa_queue_t *queue) { return *pointerTo<Queue>(addressOf(queue)); }

  auto readIndex() { return std::atomic_ref(const_cast<uint64_t &>(shared.read_dispatch_id)); }
  auto writeIndex() { return std::atomic_ref(const_cast<uint64_t &>(shared.write_dispatch_id)); }

private:
  void runReadyPackets();
  void run(const Packet &packet);

  /// Callers know a queue by this member's address, so it comes first.
  amd_queue_t shared = {};
  Buffer ring;
  Signal doorbell;
  /// A completion handler may itself ring the doorbell.
  std::recursive_mutex running;
};

void Queue::run(const Packet &packet) {
  switch (unsigned type = packet.header & 0xff) {
  case HSA_PACKET_TYPE_KERNEL_DISPATCH:
    return stopOnError(Gpu::get().run(packet.dispatch, addressOf(&shared), [] { return false; }));
  case HSA_PACKET_TYPE_BARRIER_AND:
    for (hsa_signal_t signal : packet.barrier.dep_signal)
      Signal::awaitZero(signal);
    return;
  case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
    // HIP's masks keep all the bits that its values have.
    if (const BarrierValuePacket &barrier = packet.barrierValue; barrier.signal.handle)
      objectOf<Signal>(barrier.signal)
          .wait(hsa_signal_condition_t(barrier.condition), barrier.value, UINT64_MAX);
    return;
  default:
    stopProgram("the HSA stand-in does not run packets of type " + llvm::Twine(type));
  }
}

void Queue::runReadyPackets() {
  std::scoped_lock lock(running);
  while (true) {
    Packet &packet = ring.data<Packet>()[readIndex() % shared.hsa_queue.size];
    std::atomic_ref header(packet.header);
    if ((header & 0xff) == HSA_PACKET_TYPE_INVALID)
      return;
    uint64_t start = timestamp();
    run(packet);
    // Every kind of packet has this signal in the same place.
    hsa_signal_t completion = packet.barrier.completion_signal;
    header = HSA_PACKET_TYPE_INVALID;
    ++readIndex();
    Signal::complete(completion, start);
  }
}

} // namespace

hsa_status_t hsa_queue_create(hsa_agent_t, uint32_t size, hsa_queue_type32_t type,
                              void (*)(hsa_status_t, hsa_queue_t *, void *), void *, uint32_t,
                              uint32_t, hsa_queue_t **queue) {
  if (!std::has_single_bit(size))
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  *queue = reinterpret_cast<hsa_queue_t *>(new Queue(size, type));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *queue) {
  delete &Queue::of(queue);
  return HSA_STATUS_SUCCESS;
}

uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t *queue, uint64_t count) {
  return Queue::of(queue).writeIndex().fetch_add(count);
}
uint64_t hsa_queue_add_write_index_screlease(const hsa_queue_t *queue, uint64_t count) {
  return hsa_queue_add_write_index_relaxed(queue, count);
}
uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t *queue) {
  return Queue::of(queue).writeIndex();
}
uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t *queue) {
  return Queue::of(queue).readIndex();
}
uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *queue) {
  return hsa_queue_load_read_index_relaxed(queue);
}

/// With one kernel running at a time, priority changes nothing.
hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t *, hsa_amd_queue_priority_t) {
  return HSA_STATUS_SUCCESS;
}
