#include "runtime-stubs/hsa/Signal.h"

#include <condition_variable>

using namespace offlink::stubs;

namespace {

/// One for all signals, because a waiter may destroy a signal as soon as it sees its new value.
struct Waiting {
  std::mutex mutex;
  std::condition_variable changed;

  static Waiting &get() {
    static Waiting *const waiting = new Waiting;
    return *waiting;
  }
};

bool holds(hsa_signal_condition_t condition, hsa_signal_value_t value, hsa_signal_value_t bound) {
  if (condition == HSA_SIGNAL_CONDITION_EQ || condition == HSA_SIGNAL_CONDITION_NE)
    return (value == bound) == (condition == HSA_SIGNAL_CONDITION_EQ);
  return (value < bound) == (condition == HSA_SIGNAL_CONDITION_LT);
}

Signal &signalOf(hsa_signal_t handle) { return objectOf<Signal>(handle); }

} // namespace

Signal::Signal(hsa_signal_value_t initial) {
  shared.kind = AMD_SIGNAL_KIND_USER;
  shared.value = initial;
  Gpu::get().memory.attach({addressOf(&shared), sizeof shared, MemoryKind::Host});
}

Signal::~Signal() {
  std::scoped_lock lock(Waiting::get().mutex);
  Gpu::get().memory.detach(&shared);
}

void Signal::change(llvm::function_ref<void()> update) {
  std::vector<Handler> due;
  std::unique_lock lock(Waiting::get().mutex);
  update();
  hsa_signal_value_t now = value();
  std::erase_if(handlers, [&](const Handler &handler) {
    return holds(handler.condition, now, handler.bound) && (due.push_back(handler), true);
  });
  lock.unlock();
  Waiting::get().changed.notify_all();

  for (const Handler &handler : due)
    if (bool wantsMore = handler.function(now, handler.argument); wantsMore) {
      std::scoped_lock relock(Waiting::get().mutex);
      handlers.push_back(handler);
    }
}

void Signal::store(hsa_signal_value_t newValue) {
  if (doorbellWork)
    return doorbellWork();
  change([&] { value() = newValue; });
}

void Signal::add(hsa_signal_value_t difference) {
  change([&] { value() += difference; });
}

void Signal::addHandler(hsa_signal_condition_t condition, hsa_signal_value_t bound,
                        hsa_amd_signal_handler function, void *argument) {
  change([&] { handlers.push_back({condition, bound, function, argument}); });
}

hsa_signal_value_t Signal::wait(hsa_signal_condition_t condition, hsa_signal_value_t bound,
                                uint64_t timeout) {
  uint64_t start = timestamp();
  std::unique_lock lock(Waiting::get().mutex);
  // A kernel changes a signal without telling anyone, so waiting is also polling.
  while (!holds(condition, value(), bound) && timestamp() - start < timeout)
    Waiting::get().changed.wait_for(lock, std::chrono::milliseconds(1));
  return value();
}

void Signal::complete(hsa_signal_t signal, uint64_t start) {
  if (!signal.handle)
    return;
  signalOf(signal).shared.start_ts = start;
  signalOf(signal).shared.end_ts = timestamp();
  signalOf(signal).add(-1);
}

void Signal::awaitZero(hsa_signal_t signal) {
  if (signal.handle)
    signalOf(signal).wait(HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX);
}

hsa_status_t hsa_signal_create(hsa_signal_value_t initial, uint32_t, const hsa_agent_t *,
                               hsa_signal_t *signal) {
  return answer<hsa_signal_t>(signal, {addressOf(new Signal(initial))});
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial, uint32_t count,
                                   const hsa_agent_t *consumers, uint64_t, hsa_signal_t *signal) {
  return hsa_signal_create(initial, count, consumers, signal);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  delete pointerTo<Signal>(signal.handle);
  return HSA_STATUS_SUCCESS;
}

// Every operation is sequentially consistent, whatever order its name asks for.

hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t signal) { return signalOf(signal).value(); }
hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t signal) {
  return signalOf(signal).value();
}
void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  signalOf(signal).store(value);
}
void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
  signalOf(signal).store(value);
}
void hsa_signal_silent_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  signalOf(signal).value() = value;
}
void hsa_signal_add_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  signalOf(signal).add(value);
}
void hsa_signal_subtract_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  signalOf(signal).add(-value);
}
void hsa_signal_subtract_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
  signalOf(signal).add(-value);
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
                                             hsa_signal_value_t bound, uint64_t timeout,
                                             hsa_wait_state_t) {
  return signalOf(signal).wait(condition, bound, timeout);
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          hsa_signal_value_t bound, hsa_amd_signal_handler handler,
                                          void *argument) {
  signalOf(signal).addHandler(condition, bound, handler, argument);
  return HSA_STATUS_SUCCESS;
}

// Times are always recorded.

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t *, int) {
  return HSA_STATUS_SUCCESS;
}
hsa_status_t hsa_amd_profiling_async_copy_enable(bool) { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t *time) {
  return answer<hsa_amd_profiling_dispatch_time_t>(time, signalOf(signal).period());
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
                                                   hsa_amd_profiling_async_copy_time_t *time) {
  auto [start, end] = signalOf(signal).period();
  return answer<hsa_amd_profiling_async_copy_time_t>(time, {start, end});
}
