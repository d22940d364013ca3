// What one wave may rely on, by the memory model of LLVM's AMDGPUUsage.
//
// Machine code has no fences, only their steps. An access is released by a wait, and on gfx942 a
// store to the device also by a write-back of L2. A wave passes on all that it has released or
// learnt at each barrier, and with each value that it writes. A wave that reads such a value
// atomically learns it once the read has finished. That orders its own writes; but its reads could
// still hit an old line, until it has invalidated the caches that the writer does not share.

#ifndef OFFLINK_RUNTIME_STUBS_SANITIZER_ORDERING_H
#define OFFLINK_RUNTIME_STUBS_SANITIZER_ORDERING_H

#include "runtime-stubs/sanitizer/Clock.h"

namespace offlink::stubs {

/// One execution of a memory instruction.
struct Event {
  enum class Kind : uint8_t { Load, ScalarLoad, Store, Atomic };

  Kind kind;
  uint8_t bytes;
  bool isInLds, isCoherent, returnsValue;
  uint8_t wave;
  Time time;
  Clock::Key workgroup;
  uint64_t pc;

  bool isBySameGroup(const Event &other) const {
    return workgroup.workgroup == other.workgroup.workgroup;
  }
  bool isBySameWave(const Event &other) const { return wave == other.wave && isBySameGroup(other); }
};

/// What a wave passes on. It is cheap to make, as few stores are ever read atomically.
struct Message {
  Marks own;
  /// What it had learnt, and the part of that which has left its L2.
  Clock learnt, writtenBack;

  Clock toClock(Clock::Key workgroup, unsigned wave) const;
  void addTo(Clock::Leaf &leaf, Clock::Key workgroup, unsigned wave) const;
};

class Ordering {
public:
  Ordering(const Outstanding &outstanding, const Processor &processor, bool groupSharesCache)
      : outstanding(outstanding), processor(processor), groupSharesCache(groupSharesCache) {}

  /// Whether another wave's `earlier` happened before this wave's `current`.
  bool isOrdered(const Event &earlier, const Event &current) const {
    return covers(learnt, earlier, current);
  }
  /// Whether, besides, the load `current` cannot get an older value from a cache.
  bool isVisible(const Event &write, const Event &current) const;

  Message message(bool goesThroughLds) const;
  /// The wave's latest operation reads a value that was written with `clock`.
  void receive(const Clock &clock, bool comesThroughLds);
  void noteWait();
  void noteCacheControl(const CacheControl &control);

  static void meetAtBarrier(llvm::ArrayRef<Ordering *> waves, Clock::Key workgroup);

private:
  Release releaseNeeded(const Event &earlier, const Event &current) const;
  bool covers(const Clock &clock, const Event &earlier, const Event &current) const {
    return earlier.time <=
           clock.at(earlier.workgroup, earlier.wave, releaseNeeded(earlier, current));
  }

  const Outstanding &outstanding;
  const Processor &processor;
  bool groupSharesCache;

  Clock learnt;
  /// What `learnt` was at the last of each cache control.
  Clock atNearInvalidation, atFarInvalidation, atWriteBack;
  Time lastWriteBack = 0;
  /// From reads that have not finished, oldest first.
  llvm::SmallVector<std::pair<Time, Clock>, 2> arriving;
};

} // namespace offlink::stubs

#endif
