// The memory operations of one wave that hardware might not have finished yet.
//
// The interpreter finishes each at once. A GPU finishes one at some time before the `s_waitcnt`
// that covers it, and promises no more than that the operations of one queue finish in order.

#ifndef OFFLINK_RUNTIME_STUBS_SANITIZER_OUTSTANDING_H
#define OFFLINK_RUNTIME_STUBS_SANITIZER_OUTSTANDING_H

#include "runtime-stubs/sanitizer/Effects.h"

#include "llvm/ADT/ArrayRef.h"

namespace offlink::stubs {

/// Counts a wave's memory operations, from 1.
using Time = uint32_t;

/// Where stores are not counted apart, they join the loads' queue. Scalar loads finish in any
/// order.
enum class Queue : uint8_t { Load, Store, Lds, Scalar };
constexpr size_t queueCount = 4;

/// A bit for each Queue.
using Queues = uint8_t;
constexpr Queues only(Queue queue) { return 1 << unsigned(queue); }

/// Numbers the vector registers, and then the scalar ones.
constexpr unsigned firstScalarSlot = 2 * firstAccumulator, registerSlots = firstScalarSlot + 128;
inline unsigned slotOf(const Operand &operand) {
  return operand.index + (operand.isVector() ? 0 : firstScalarSlot);
}

class Outstanding {
public:
  /// A register that a load has yet to fill.
  struct Unfilled {
    unsigned slot;
    uint64_t loadPc;
  };

  Time now() const { return time; }
  /// Every operation of the queue up to this time has finished.
  Time finished(Queue queue) const { return counters[size_t(queue)].finished; }
  bool haveFinished(Queues queues, Time issued) const;

  void issue(Queues queues);
  /// The latest operation fills `result`, once these queues have finished it.
  void expect(const Operand &result, Queues queues, uint64_t pc);
  void wait(const Wait &wait, const Processor &processor);
  void waitForAll();

  std::optional<Unfilled> findUnfilled(llvm::ArrayRef<Operand> registers) const;

private:
  /// No wait leaves more than this outstanding.
  static constexpr unsigned longestQueue = 64;

  struct Counter {
    std::array<Time, longestQueue> recent;
    uint64_t issued = 0;
    Time finished = 0;
  };
  struct Load {
    Time issued;
    Queues queues;
  };

  void finishAllBut(Queue queue, unsigned count);

  Time time = 0;
  std::array<Counter, queueCount> counters;
  std::array<Load, registerSlots> loads = {};
  std::array<uint64_t, registerSlots> loadPcs;
};

} // namespace offlink::stubs

#endif
