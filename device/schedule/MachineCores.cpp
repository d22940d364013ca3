// A lock on byte N of /dev/full stands for core N. Every user can open that device, it is the same
// for a whole machine or container, and a process's locks end with it and do not pass to its forks.
#include "device/schedule/Cores.h"
#include "device/schedule/JobSlots.h"

#include <fcntl.h>
#include <sched.h>
#include <set>
#include <unistd.h>

namespace offlink::device {
namespace {

class MachineCores final : public JobSlots {
public:
  MachineCores(int device, std::set<int> cores) : device(device), unclaimed(std::move(cores)) {
    ownCore = claim();
  }
  MachineCores(const MachineCores &) = delete;
  MachineCores &operator=(const MachineCores &) = delete;
  ~MachineCores() override { close(device); }

  int descriptor() const override { return -1; }

  /// The first job runs even without a core of its own, so a free core goes to that job first.
  std::optional<int> tryAcquire() override {
    if (!ownCore)
      ownCore = claim();
    return ownCore ? claim() : std::nullopt;
  }

  void release(int core) override {
    setLock(core, F_UNLCK);
    unclaimed.insert(core);
  }

private:
  bool setLock(int core, short kind) const {
    struct flock lock = {.l_type = kind, .l_whence = SEEK_SET, .l_start = core, .l_len = 1};
    return fcntl(device, F_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
  }

  std::optional<int> claim() {
    for (int core : unclaimed)
      if (setLock(core, F_WRLCK)) {
        unclaimed.erase(core);
        return core;
      }
    return std::nullopt;
  }

  int device;
  std::set<int> unclaimed;
  std::optional<int> ownCore;
};

} // namespace

std::unique_ptr<JobSlots> shareMachineCores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return nullptr;
  std::set<int> cores;
  for (unsigned core = 0, wanted = availableCores(); core < CPU_SETSIZE; ++core)
    if (CPU_ISSET(core, &allowed) && cores.size() < wanted)
      cores.insert(core);
  int device = open("/dev/full", O_WRONLY | O_CLOEXEC);
  return device < 0 ? nullptr : std::make_unique<MachineCores>(device, std::move(cores));
}

} // namespace offlink::device
