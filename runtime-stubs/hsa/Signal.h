#ifndef OFFLINK_RUNTIME_STUBS_HSA_SIGNAL_H
#define OFFLINK_RUNTIME_STUBS_HSA_SIGNAL_H

#include "runtime-stubs/hsa/Handles.h"

#include <atomic>
#include <functional>
#include <hsa/amd_hsa_signal.h>

namespace offlink::stubs {

/// There is no thread behind the stand-in. Whoever changes a signal does the work that follows:
/// runs the packets behind a doorbell, or calls the handlers whose condition now holds.
class Signal {
public:
  explicit Signal(hsa_signal_value_t initial);
  Signal(const Signal &) = delete;
  Signal &operator=(const Signal &) = delete;
  ~Signal();

  hsa_signal_t handle() const { return {addressOf(&shared)}; }
  std::atomic_ref<int64_t> value() { return std::atomic_ref(const_cast<int64_t &>(shared.value)); }
  void store(hsa_signal_value_t newValue);
  void add(hsa_signal_value_t difference);
  hsa_signal_value_t wait(hsa_signal_condition_t condition, hsa_signal_value_t bound,
                          uint64_t timeout);
  void addHandler(hsa_signal_condition_t condition, hsa_signal_value_t bound,
                  hsa_amd_signal_handler function, void *argument);

  /// When the work that last completed this signal ran.
  hsa_amd_profiling_dispatch_time_t period() const { return {shared.start_ts, shared.end_ts}; }
  /// Says that work begun at `start` is done. A null handle is allowed.
  static void complete(hsa_signal_t signal, uint64_t start);
  static void awaitZero(hsa_signal_t signal);

  /// Makes this signal a doorbell.
  void ringsFor(std::function<void()> work) { doorbellWork = std::move(work); }

private:
  struct Handler {
    hsa_signal_condition_t condition;
    hsa_signal_value_t bound;
    hsa_amd_signal_handler function;
    void *argument;
  };

  void change(llvm::function_ref<void()> update);

  /// Device code reaches the value through the handle, so this comes first.
  amd_signal_t shared = {};
  std::function<void()> doorbellWork;
  std::vector<Handler> handlers;
};

} // namespace offlink::stubs

#endif
