// A client of the jobserver of make and ninja: tokens are bytes in a pipe.
#include "device/schedule/JobSlots.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

namespace offlink::device {
namespace {

/// Returns a path for the pipe. Opening it anew gives a descriptor that can be made non-blocking
/// without affecting the other clients.
std::optional<std::string> findPipe(StringRef makeFlags) {
  StringRef address;
  for (StringRef flag : split(makeFlags.split(" -- ").first, ' '))
    if (flag.consume_front("--jobserver-auth=") || flag.consume_front("--jobserver-fds="))
      address = flag;
  if (address.consume_front("fifo:"))
    return address.str();

  // make closes the pair for recipes without '+', and the numbers may then mean other files.
  auto [readEnd, writeEnd] = address.split(',');
  unsigned number = 0;
  if (!to_integer(readEnd, number) || !to_integer(writeEnd, number))
    return std::nullopt;
  std::string path = ("/proc/self/fd/" + readEnd).str();
  if (!sys::fs::equivalent(path, "/proc/self/fd/" + writeEnd))
    return std::nullopt;
  return path;
}

class Jobserver final : public JobSlots {
public:
  explicit Jobserver(int pipe) : pipe(pipe) {}
  Jobserver(const Jobserver &) = delete;
  Jobserver &operator=(const Jobserver &) = delete;
  ~Jobserver() override { close(pipe); }

  int descriptor() const override { return pipe; }

  std::optional<int> tryAcquire() override {
    unsigned char token = 0;
    return read(pipe, &token, 1) == 1 ? std::optional<int>(token) : std::nullopt;
  }

  void release(int token) override {
    unsigned char byte = token;
    sys::RetryAfterSignal(-1, ::write, pipe, &byte, 1);
  }

private:
  int pipe;
};

} // namespace

std::unique_ptr<JobSlots> connectToJobserver() {
  std::optional<std::string> path = findPipe(sys::Process::GetEnv("MAKEFLAGS").value_or(""));
  if (!path || sys::fs::get_file_type(*path) != sys::fs::file_type::fifo_file)
    return nullptr;
  int descriptor = open(path->c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
  return descriptor < 0 ? nullptr : std::make_unique<Jobserver>(descriptor);
}

} // namespace offlink::device
