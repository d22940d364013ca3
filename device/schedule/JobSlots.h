// Permission to keep another core busy, from whatever bounds the whole build's parallelism.
#pragma once

#include <memory>
#include <optional>

namespace offlink::device {

/// A process may always run one job, and needs a token for each further one.
class JobSlots {
public:
  virtual ~JobSlots() = default;

  /// Becomes readable when a token may be free. If it is -1, the caller must try again in a while.
  virtual int descriptor() const = 0;
  virtual std::optional<int> tryAcquire() = 0;
  virtual void release(int token) = 0;
};

/// The jobserver of make or ninja. Null unless MAKEFLAGS names one that this process can reach.
std::unique_ptr<JobSlots> connectToJobserver();

/// One slot for each core, for all the processes on this machine that ask. May be null.
std::unique_ptr<JobSlots> shareMachineCores();

} // namespace offlink::device
