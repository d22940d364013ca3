// HIP's entry points for streams and events. Work is done as it is submitted, which is one of the
// orders that streams allow, so there is never anything to wait for.

#include "runtime-stubs/hip/Runtime.h"

#include <chrono>

using namespace offlink::stubs;

// HIP's headers leave these two for the runtime to define.

struct ihipStream_t {
  unsigned flags = 0;
  int priority = 0;
};

struct ihipEvent_t {
  unsigned flags;
  std::optional<std::chrono::steady_clock::time_point> time;
};

namespace {

constexpr int highestPriority = -1, lowestPriority = 1;

bool isBuiltIn(hipStream_t stream) { return !stream || stream == hipStreamPerThread; }
ihipStream_t settingsOf(hipStream_t stream) { return isBuiltIn(stream) ? ihipStream_t() : *stream; }
hipError_t checkEvent(hipEvent_t event) { return event ? hipSuccess : fail(hipErrorInvalidHandle); }

template <class T> hipError_t create(T **handle, const T &object) {
  return handle ? give(handle, new T(object)) : fail(hipErrorInvalidValue);
}

} // namespace

hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int priority) {
  return create(stream, {flags, std::clamp(priority, highestPriority, lowestPriority)});
}
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  return hipStreamCreateWithPriority(stream, flags, 0);
}
hipError_t hipStreamCreate(hipStream_t *stream) {
  return hipStreamCreateWithFlags(stream, hipStreamDefault);
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  if (isBuiltIn(stream))
    return fail(hipErrorInvalidHandle);
  delete stream;
  return hipSuccess;
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned *flags) {
  return give(flags, settingsOf(stream).flags);
}
hipError_t hipStreamGetPriority(hipStream_t stream, int *priority) {
  return give(priority, settingsOf(stream).priority);
}
hipError_t hipDeviceGetStreamPriorityRange(int *lowest, int *highest) {
  hipError_t status = give(lowest, lowestPriority);
  return status == hipSuccess ? give(highest, highestPriority) : status;
}

hipError_t hipDeviceSynchronize() { return hipSuccess; }
hipError_t hipStreamSynchronize(hipStream_t) { return hipSuccess; }
hipError_t hipStreamQuery(hipStream_t) { return hipSuccess; }
hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t event, unsigned) { return checkEvent(event); }

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *data,
                                unsigned) {
  if (!callback)
    return fail(hipErrorInvalidValue);
  callback(stream, hipSuccess, data);
  return hipSuccess;
}

hipError_t hipLaunchHostFunc(hipStream_t, hipHostFn_t function, void *data) {
  if (!function)
    return fail(hipErrorInvalidValue);
  function(data);
  return hipSuccess;
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
  return create(event, {flags});
}
hipError_t hipEventCreate(hipEvent_t *event) { return create(event, {hipEventDefault}); }
hipError_t hipEventSynchronize(hipEvent_t event) { return checkEvent(event); }
hipError_t hipEventQuery(hipEvent_t event) { return checkEvent(event); }

hipError_t hipEventDestroy(hipEvent_t event) {
  hipError_t status = checkEvent(event);
  delete event;
  return status;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t) {
  if (event && !(event->flags & hipEventDisableTiming))
    event->time = std::chrono::steady_clock::now();
  return checkEvent(event);
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t stop) {
  if (!start || !stop || !start->time || !stop->time)
    return fail(hipErrorInvalidHandle);
  return give(milliseconds,
              std::chrono::duration<float, std::milli>(*stop->time - *start->time).count());
}
