#include "device/schedule/Cores.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"

using namespace llvm;

namespace offlink::device {
namespace {

std::string readKernelFile(const Twine &path) {
  auto file = MemoryBuffer::getFileAsStream(path);
  return file ? (*file)->getBuffer().trim().str() : "";
}

/// The smallest CPU quota, in cores, of this process's cgroup and of those above it.
unsigned cgroupCores() {
  uint64_t cores = UINT_MAX;
  auto apply = [&](StringRef quotaText, StringRef periodText) {
    uint64_t quota = 0, period = 0;
    if (to_integer(quotaText, quota) && to_integer(periodText, period) && quota && period)
      cores = std::min(cores, divideCeil(quota, period));
  };
  std::string memberships = readKernelFile("/proc/self/cgroup");
  for (StringRef line : split(memberships, '\n')) {
    auto [controllers, group] = line.split(':').second.split(':');
    for (; !group.empty(); group = sys::path::parent_path(group)) {
      if (controllers.empty()) {
        std::string limit = readKernelFile("/sys/fs/cgroup" + group + "/cpu.max");
        std::apply(apply, StringRef(limit).split(' '));
      } else if (is_contained(split(controllers, ','), "cpu")) {
        apply(readKernelFile("/sys/fs/cgroup/cpu" + group + "/cpu.cfs_quota_us"),
              readKernelFile("/sys/fs/cgroup/cpu" + group + "/cpu.cfs_period_us"));
      }
    }
  }
  return cores;
}

} // namespace

unsigned availableCores() {
  return std::min(hardware_concurrency().compute_thread_count(), cgroupCores());
}

} // namespace offlink::device
